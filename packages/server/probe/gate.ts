import { kept } from "../../core/shared.js";
import type { Database, RunQuery, StatementLimits } from "../database.js";
import {
  createPulse,
  inForeground,
  join,
  pause,
  withDeadline,
  type Deadline,
  type Pulse,
} from "../timers.js";
import { logsInAlone, withLogin } from "./login.js";

/** `quick` statements are cut short by the server. `long` ones never get the last connection. */
export type Lane = "quick" | "long";

export interface Budget {
  deadline: Deadline;
  /** How long a statement may run in the quick lane. */
  quickMs: number;
}

type Work<T> = (limits: StatementLimits) => Promise<T>;

type Admission = "admitted" | "too-late" | "ask-again";

interface Ticket {
  lane: Lane;
  deadline: Deadline;
  pulse: Pulse;
  isConnected?: boolean;
  answer(admission: Admission): void;
  /** Resolves when it is given back. */
  left: Promise<void>;
}

/**
 * Bounds what freshness-kit takes of one database, whoever asks. On workerd a request can end while
 * it holds or awaits a ticket, and never give it back, so a ticket lasts only as long as its pulse.
 */
class Gate {
  readonly #held = new Set<Ticket>();
  readonly #waiting = { quick: new Set<Ticket>(), long: new Set<Ticket>() };
  /** One for all the statements under a deadline, which belong to one request. */
  readonly #pulses = new WeakMap<Deadline, { pulse: Pulse; tickets: number }>();

  constructor(private readonly database: Database) {}

  async run<T>(
    lane: Lane,
    deadline: Deadline,
    work: (onConnected: () => void) => Promise<T>,
  ): Promise<T> {
    let shared = this.#pulses.get(deadline);
    if (!shared?.tickets || shared.pulse.isBroken()) {
      shared = { pulse: createPulse(() => this.#advance()), tickets: 0 };
      this.#pulses.set(deadline, shared);
    }
    shared.tickets++;
    let leave = (): void => {};
    const left = new Promise<void>((resolve) => (leave = resolve));
    const ticket: Ticket = { lane, deadline, pulse: shared.pulse, answer() {}, left };
    try {
      const admission = await new Promise<Admission>((answer) => {
        this.#waiting[lane].add(Object.assign(ticket, { answer }));
        this.#advance();
        if (!this.#held.has(ticket)) this.#dropDead();
      });
      if (admission === "too-late" || deadline.signal.aborted) {
        throw new DOMException("no connection was free in time", "TimeoutError");
      }
      if (admission === "ask-again") return await this.run(lane, deadline, work);
      return await work(() => {
        ticket.isConnected = true;
        this.#advance();
      });
    } finally {
      leave();
      if (--shared.tickets === 0) shared.pulse.stop();
      if (this.#held.delete(ticket)) this.#advance();
    }
  }

  /** Sooner than a pulse can tell: under steady traffic, the dead would hand tickets to the dead. */
  #dropDead(): void {
    for (const ticket of this.#held) {
      void join(ticket.left).then((wasGivenBack) => {
        if (wasGivenBack || !this.#held.delete(ticket)) return;
        this.#advance();
        this.#dropDead();
      });
    }
  }

  /** Undefined while it must wait. One that was only frozen hears "ask-again", and a dead one does not. */
  #admissionOf({ lane, deadline, pulse }: Ticket): Admission | undefined {
    if (deadline.remainingMs() < 1) return "too-late";
    if (pulse.isBroken()) return "ask-again";
    const { concurrency = 4, probing = "slow" } = this.database;
    const mostLong = probing === "slow" ? concurrency : Math.max(1, concurrency - 1);
    const held = [...this.#held];
    const isFull =
      held.length >= concurrency ||
      (logsInAlone(this.database) && held.some(({ isConnected }) => !isConnected)) ||
      (lane === "long" && held.filter((ticket) => ticket.lane === "long").length >= mostLong);
    return isFull ? undefined : "admitted";
  }

  #advance(): void {
    for (const ticket of this.#held) if (ticket.pulse.isBroken()) this.#held.delete(ticket);
    for (const waiting of [this.#waiting.quick, this.#waiting.long]) {
      for (const ticket of waiting) {
        const admission = this.#admissionOf(ticket);
        if (!admission) break;
        if (admission === "admitted") this.#held.add(ticket);
        waiting.delete(ticket);
        ticket.answer(admission);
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
  const gate = kept(gates, database, () => new Gate(database));
  function start(onConnected: () => void): Promise<T> {
    // A little early, so that the server cancels first and the connection can be kept.
    const leftMs = deadline.remainingMs() * 0.95;
    const timeoutMs = Math.max(1, Math.ceil(lane === "quick" ? Math.min(quickMs, leftMs) : leftMs));
    const lockWaitMs = Math.ceil(Math.min(quickMs, timeoutMs) / 4);
    return work({ timeoutMs, lockWaitMs, signal: deadline.signal, onConnected });
  }
  return gate.run(lane, deadline, (admitNext) =>
    withLogin(database, (onLoggedIn) =>
      start(() => {
        onLoggedIn();
        admitNext();
      }),
    ),
  );
}

/**
 * Tries until the deadline. A slow statement moves to the long lane. A locked one waits here and
 * not in the lock's queue, so any number of locked tables hold no connection.
 */
export async function persist<T>(
  database: Database,
  budget: Budget,
  work: Work<T>,
  { lane = firstLane(database), mayRunLong = true }: { lane?: Lane; mayRunLong?: boolean } = {},
): Promise<T> {
  for (let pauseMs = 50; ; pauseMs = Math.min(2 * pauseMs, 1000)) {
    try {
      return await attempt(database, lane, budget, work);
    } catch (error) {
      const failure = failureOf(database, error);
      if (failure === "timeout" && lane === "quick" && mayRunLong) lane = "long";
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
