import type { InstanceParts } from "../registry/registry.js";
import { createPulse, waitFor } from "../timers.js";
import type { Sql } from "./sql.js";

/** What work on the store gave. Null if it failed; undefined if it was too slow or was not tried. */
type Outcome<T> = Promise<{ value: T } | null | undefined>;

const PAUSE_MS = 5000;
const MAX_PATIENCE_MS = 10_000;
/** A command has no page to hurry for. */
const READ_ONLY_PATIENCE_MS = 1500;

/** Keeps a store that is down or hangs from holding up a page or an alert. Nothing here rejects. */
export class Guard {
  /** Until when each kind of work leaves the store alone. */
  readonly #pausedUntilMs = { brief: 0, patient: 0 };
  #isFailing = false;

  constructor(
    private readonly sql: Sql,
    private readonly instance: InstanceParts,
  ) {}

  /** How long a page waits for one round trip. A few must leave most of `wait` to the source. */
  get patienceMs(): number {
    const { storeUse, waitMs } = this.instance.settings;
    return storeUse === "read-only" ? READ_ONLY_PATIENCE_MS : Math.max(waitMs / 5, 50);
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

  /** For a page. After a slow call, pages leave the store alone for as long as that call runs. */
  async briefly<T>(work: () => Promise<T>, patienceMs = this.patienceMs): Outcome<T> {
    if (this.isAvoided()) return undefined;
    const running = this.attempt(work());
    const outcome = await waitFor(running, patienceMs);
    if (outcome !== undefined) return outcome;
    this.#pause("brief");
    const pulse = createPulse(() => {
      if (!pulse.isBroken()) this.#pause("brief");
    });
    void running.then(() => pulse.stop());
    return undefined;
  }

  /** For work that costs a verdict or an alert if it is left out. Only a failure of such work pauses it. */
  async patiently<T>(work: () => Promise<T>): Outcome<T> {
    if (performance.now() < this.#pausedUntilMs.patient) return undefined;
    const outcome = await waitFor(this.attempt(work()), MAX_PATIENCE_MS);
    if (!outcome) this.#pause("patient");
    return outcome === undefined ? this.#fail(`no answer within ${MAX_PATIENCE_MS} ms`) : outcome;
  }

  isAvoided(): boolean {
    return performance.now() < this.#pausedUntilMs.brief;
  }

  resume(): void {
    this.#pausedUntilMs.brief = this.#pausedUntilMs.patient = 0;
  }

  #pause(kind: "brief" | "patient"): void {
    this.#pausedUntilMs[kind] = performance.now() + PAUSE_MS;
  }

  #fail(error: unknown): null {
    const { settings, report } = this.instance;
    // Whoever only reads cannot set the store up, and has no need to.
    const isEmpty = settings.storeUse === "read-only" && this.sql.isMissing(error);
    if (!this.#isFailing && !isEmpty)
      report(`The store failed, so work goes on from memory: ${this.sql.describeError(error)}`);
    this.#isFailing = true;
    this.#pause("brief");
    return null;
  }
}
