import type { Settings } from "../config/config.js";
import type { Report } from "../errors.js";
import { failureOf } from "../probe/gate.js";
import { createPulse, waitFor, type Pulse } from "../timers.js";
import { describeStoreError, type Sql } from "./sql.js";

/** What work on the store gave. Null if it failed; undefined if it was too slow or was not tried. */
type Outcome<T> = Promise<{ value: T } | null | undefined>;

const PAUSE_MS = 5000;
const MAX_PATIENCE_MS = 10_000;

/** Keeps a store that is down or hangs from holding up a page or an alert. Nothing here rejects. */
export class Guard {
  /** How long a page waits for one round trip. A few must leave most of `wait` to the source. */
  readonly patienceMs: number;
  readonly #overdue = new Set<Pulse>();
  #pausedUntilMs = 0;
  #isFailing = false;
  #hasFailedPatient = false;

  constructor(
    private readonly sql: Sql,
    private readonly settings: Settings,
    private readonly report: Report,
  ) {
    this.patienceMs = Math.max(settings.waitMs / 5, 50);
  }

  /** Waits for as long as it takes. A failure is reported when it begins. */
  async attempt<T>(work: Promise<T>): Outcome<T> {
    try {
      const value = await work;
      this.#isFailing = false;
      this.resume();
      return { value };
    } catch (error) {
      return this.#fail(error);
    }
  }

  /** For a page. After a slow call, pages leave the store alone until that call is over. */
  async briefly<T>(work: () => Promise<T>, patienceMs = this.patienceMs): Outcome<T> {
    if (this.isAvoided()) return undefined;
    const running = this.attempt(work());
    const outcome = await waitFor(running, patienceMs);
    if (outcome !== undefined) return outcome;
    const pulse = createPulse();
    this.#overdue.add(pulse);
    void running.then(() => {
      this.#overdue.delete(pulse);
      pulse.stop();
    });
    return undefined;
  }

  /** For work that costs a verdict or an alert if it is left out. Only a failure of such work pauses it. */
  async patiently<T>(work: () => Promise<T>): Outcome<T> {
    if (this.#hasFailedPatient && performance.now() < this.#pausedUntilMs) return undefined;
    const outcome = await waitFor(this.attempt(work()), MAX_PATIENCE_MS);
    this.#hasFailedPatient = !outcome;
    return outcome === undefined ? this.#fail(`no answer within ${MAX_PATIENCE_MS} ms`) : outcome;
  }

  isAvoided(): boolean {
    for (const pulse of this.#overdue) if (pulse.isBroken()) this.#overdue.delete(pulse);
    return this.#overdue.size > 0 || performance.now() < this.#pausedUntilMs;
  }

  /** Ends the pause that follows a failure. */
  resume(): void {
    this.#pausedUntilMs = 0;
  }

  #fail(error: unknown): null {
    const { sql, settings, report } = this;
    // Whoever only reads cannot set the store up, and has no need to.
    const isEmpty =
      settings.storeUse === "read-only" && failureOf(sql.database, error) === "not-found";
    if (!this.#isFailing && !isEmpty)
      report(`The store failed, so work goes on from memory: ${describeStoreError(sql, error)}`);
    this.#isFailing = true;
    this.#pausedUntilMs = performance.now() + PAUSE_MS;
    return null;
  }
}
