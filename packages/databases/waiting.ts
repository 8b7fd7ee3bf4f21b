import type { Failure, StatementLimits } from "../server/database.js";
import { tooLate } from "./failure.js";

const LOCK_POLL_MS = 10;

/** The longest delay that a timer takes, for a driver's own limit that must not apply. */
export const NEVER_MS = 2 ** 31 - 1;

/** A time limit for a server, to which zero would mean no limit. */
export function wholeMs(durationMs: number): number {
  return Math.max(1, Math.ceil(durationMs));
}

/** One listener to a signal, since Node warns of a leak at eleven, and checks share theirs. */
const abortions = new WeakMap<AbortSignal, Promise<never>>();

/** Settles as `work` does, or rejects as soon as the signal aborts. */
export function untilAborted<T>(work: PromiseLike<T>, signal: AbortSignal): Promise<T> {
  const abortion =
    abortions.get(signal) ??
    new Promise<never>((_, reject) => {
      if (signal.aborted) reject(tooLate());
      else signal.addEventListener("abort", () => reject(tooLate()));
    });
  abortions.set(signal, abortion);
  return Promise.race([abortion, work]);
}

/** Waits out a lock without blocking the process, for engines that run inside it. */
export async function retryWhileLocked<T>(
  attempt: () => T | Promise<T>,
  classify: (error: unknown) => Failure,
  { lockWaitMs, signal }: StatementLimits,
): Promise<T> {
  for (let waitedMs = 0; ; waitedMs += LOCK_POLL_MS) {
    if (signal.aborted) throw tooLate();
    try {
      return await attempt();
    } catch (error) {
      if (classify(error) !== "locked" || waitedMs >= lockWaitMs) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, LOCK_POLL_MS));
  }
}
