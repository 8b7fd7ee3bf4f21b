import { groupBy } from "../../core/shared.js";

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
  const waiting: Call<Item, Result>[] = [];

  function run(): void {
    let groups = [waiting.splice(0) as Calls<Item, Result>];
    for (const keyOf of keys)
      groups = groups.flatMap((calls) => groupBy(calls, ({ item }) => keyOf(item)));
    for (const calls of groups) work(calls).catch((error: unknown) => rejectAll(calls, error));
  }

  return (item) =>
    new Promise((resolve, reject) => {
      if (waiting.push({ item, resolve, reject }) === 1) void Promise.resolve().then(run);
    });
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
