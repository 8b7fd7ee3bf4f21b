import { groupBy } from "../../core/shared.js";
import { inBatches, waitFor } from "../timers.js";

/** A caller's item, and the way to answer it. */
export interface Call<Item, Result> {
  item: Item;
  resolve: (result: Result) => void;
  reject: (error: unknown) => void;
}

export type Calls<Item, Result> = [Call<Item, Result>, ...Call<Item, Result>[]];

/**
 * Lets each check be written as if it were alone. The calls of one tick that agree in every key
 * share one run of `work`, which answers each. If it fails, so do those that it has not answered.
 */
export function gathered<Item, Result>(
  keys: readonly ((item: Item) => unknown)[],
  work: (calls: Calls<Item, Result>) => Promise<unknown>,
): (item: Item) => Promise<Result> {
  const runLater = inBatches((all: Call<Item, Result>[]) => {
    let groups = [all as Calls<Item, Result>];
    for (const keyOf of keys)
      groups = groups.flatMap((calls) => groupBy(calls, ({ item }) => keyOf(item)));
    for (const calls of groups) work(calls).catch((error: unknown) => rejectAll(calls, error));
  });
  return (item) => new Promise((resolve, reject) => void runLater([{ item, resolve, reject }]));
}

interface Step {
  sender: { quickMs: number };
  work: Promise<unknown>;
}

const awaitOthers = gathered<Step, void>([({ sender }) => sender], async (calls) => {
  const all = Promise.allSettled(new Set(calls.map(({ item }) => item.work)));
  await waitFor(all, calls[0].item.sender.quickMs);
  for (const { resolve } of calls) resolve();
});

/** Checks that await something in one tick wait a little for each other, so that they go on in one too. */
export async function inStep<T>(sender: Step["sender"], work: Promise<T>): Promise<T> {
  await awaitOthers({ sender, work });
  return work;
}

export function rejectAll(calls: readonly Call<unknown, never>[], error: unknown): void {
  for (const call of calls) call.reject(error);
}

/** `results` are in the order of the calls. */
export function resolveAll<Result>(
  calls: readonly Call<unknown, Result>[],
  results: readonly Result[],
): void {
  results.forEach((result, at) => calls[at]?.resolve(result));
}
