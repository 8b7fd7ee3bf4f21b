import type { Database, RunQuery, StatementLimits } from "../database.js";
import { inForeground, pause, withDeadline, type Deadline } from "../timers.js";

/** `quick` statements are cut short by the server. `long` ones never get the last connection. */
export type Lane = "quick" | "long";

export interface Budget {
  deadline: Deadline;
  /** How long a statement may run in the quick lane. */
  quickMs: number;
}

type Work<T> = (limits: StatementLimits) => Promise<T>;

interface Waiter {
  deadline: Deadline;
  /** Called with true when a connection is free, and with false when it is too late. */
  admit(inTime: boolean): void;
}

/** Bounds what freshness-kit takes of one database, whoever asks. */
class Gate {
  readonly #running = { quick: 0, long: 0 };
  readonly #waiting = { quick: new Set<Waiter>(), long: new Set<Waiter>() };

  constructor(private readonly database: Database) {}

  async run<T>(lane: Lane, deadline: Deadline, work: () => Promise<T>): Promise<T> {
    const inTime = await new Promise<boolean>((admit) => {
      this.#waiting[lane].add({ deadline, admit });
      this.#advance();
    });
    if (!inTime) throw new DOMException("no connection was free in time", "TimeoutError");
    try {
      return await work();
    } finally {
      this.#running[lane]--;
      this.#advance();
    }
  }

  #advance(): void {
    const { concurrency = 4, probing = "slow" } = this.database;
    const running = this.#running;
    const mostLong = probing === "slow" ? concurrency : Math.max(1, concurrency - 1);
    for (const lane of ["quick", "long"] as const) {
      for (const waiter of this.#waiting[lane]) {
        const inTime = waiter.deadline.remainingMs() >= 1 && !waiter.deadline.signal.aborted;
        const isFull =
          running.quick + running.long >= concurrency ||
          (lane === "long" && running.long >= mostLong);
        if (inTime && isFull) break;
        if (inTime) running[lane]++;
        this.#waiting[lane].delete(waiter);
        waiter.admit(inTime);
      }
    }
  }
}

const gates = new WeakMap<Database, Gate>();

export function firstLane({ probing = "slow" }: Database): Lane {
  return probing === "slow" ? "long" : "quick";
}

export function failureOf(database: Database, error: unknown): ReturnType<Database["classify"]> {
  const isOurs = error instanceof DOMException && error.name === "TimeoutError";
  return isOurs ? "timeout" : database.classify(error);
}

/** One try at a statement, when a connection is free. */
export function attempt<T>(
  database: Database,
  lane: Lane,
  { deadline, quickMs }: Budget,
  work: Work<T>,
): Promise<T> {
  const gate = gates.get(database) ?? new Gate(database);
  gates.set(database, gate);
  return gate.run(lane, deadline, () => {
    // A little early, so that the server cancels first and the connection can be kept.
    const leftMs = deadline.remainingMs() * 0.95;
    const timeoutMs = Math.max(1, Math.ceil(lane === "quick" ? Math.min(quickMs, leftMs) : leftMs));
    const lockWaitMs = Math.ceil(Math.min(quickMs, timeoutMs) / 4);
    return work({ timeoutMs, lockWaitMs, signal: deadline.signal });
  });
}

/**
 * Tries until the deadline. A slow statement moves to the long lane. A locked one waits here and
 * not in the lock's queue, so any number of locked tables hold no connection.
 */
export async function persist<T>(
  database: Database,
  budget: Budget,
  work: Work<T>,
  startLane: Lane = firstLane(database),
): Promise<T> {
  let lane = startLane;
  for (let pauseMs = 50; ; pauseMs = Math.min(2 * pauseMs, 1000)) {
    try {
      return await attempt(database, lane, budget, work);
    } catch (error) {
      const failure = failureOf(database, error);
      if (failure === "timeout" && lane === "quick") lane = "long";
      else if (failure === "locked" && budget.deadline.remainingMs() > 0) await pause(pauseMs);
      else throw error;
    }
  }
}

export function queriesWithin(database: Database, budget: Budget): RunQuery {
  return (sql) => persist(database, budget, (limits) => database.query(sql, limits));
}

const QUICK_MS = 1000;

/** Work that is not a probe, such as a write or a look at the catalog, under its own timeout. */
export function runAlone<T>(database: Database, timeoutMs: number, work: Work<T>): Promise<T> {
  return withDeadline(timeoutMs, (deadline) =>
    persist(database, { deadline, quickMs: QUICK_MS }, work),
  );
}

/** For a caller who awaits each statement. */
export function queriesOf(database: Database, timeoutMs: number): RunQuery {
  return (sql) =>
    inForeground(runAlone(database, timeoutMs, (limits) => database.query(sql, limits)));
}
