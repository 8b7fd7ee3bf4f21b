import type { Failure, StatementLimits } from "../server/database.js";
import { EngineError, tooLate } from "./failure.js";
import { untilAborted } from "./waiting.js";

/** A server that has not answered this long after its own time limit is not going to. */
export const SILENCE_MS = 5000;

/** A connection taken from the app's pool. */
export interface Lease<C> {
  connection: C;
  release(): void;
  /** Closes the connection instead of handing it back. */
  destroy(): void;
}

export type Borrow<C> = <T>(
  limits: StatementLimits,
  use: (connection: C) => Promise<T>,
) => Promise<T>;

/** Half of the pool, so that the app always has the rest. */
export function shareOfPool(size = 10): number {
  return Math.min(4, Math.ceil(size / 2));
}

/** Lends one pooled connection to each statement, and hands back only those that answered. */
export function createBorrow<C>(
  acquire: () => Promise<Lease<C>>,
  classify: (error: unknown) => Failure,
): Borrow<C> {
  // A place in a pool's queue cannot be given up, so the next statement takes it over.
  const abandoned = new Set<Promise<Lease<C>>>();

  async function take(signal: AbortSignal): Promise<Lease<C>> {
    if (signal.aborted) throw tooLate();
    const [mine = acquire()] = abandoned;
    abandoned.delete(mine);
    try {
      return await untilAborted(mine, signal);
    } catch (error) {
      if (!signal.aborted) throw error;
      abandoned.add(mine);
      mine.then(
        (lease) => abandoned.delete(mine) && lease.release(),
        () => abandoned.delete(mine),
      );
      throw new EngineError("timeout", "the pool gave no connection in time");
    }
  }

  return async (limits, use) => {
    const lease = await take(limits.signal);
    limits.onConnected?.();
    let isReusable = false;
    const answer = use(lease.connection).then(
      (value) => {
        isReusable = true;
        return value;
      },
      (error: unknown) => {
        isReusable = classify(error) !== "unreachable";
        throw error;
      },
    );
    let timer: ReturnType<typeof setTimeout> | undefined;
    const silence = new Promise<never>((_, reject) => {
      const giveUp = () => reject(new EngineError("unreachable", "the server went silent"));
      // After a stall of this process the answer may be waiting unread, so look once more.
      timer = setTimeout(() => setTimeout(giveUp), limits.timeoutMs + SILENCE_MS);
    });
    try {
      return await untilAborted(Promise.race([answer, silence]), limits.signal);
    } finally {
      clearTimeout(timer);
      if (isReusable) lease.release();
      else lease.destroy();
    }
  };
}
