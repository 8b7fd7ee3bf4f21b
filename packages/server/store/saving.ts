import { chunk, HOUR_MS, MINUTE_MS } from "../../core/shared.js";
import { isFailure } from "../problems.js";
import type { Entry } from "../registry/entry.js";
import { createPulse, join, waitFor, type Pulse } from "../timers.js";
import type { Notices } from "./notices.js";
import { createPace } from "./pace.js";
import type { StoreParts } from "./parts.js";
import { saveFailure, saveReadings, type Unsaved } from "./readings.js";
import { prune } from "./retention.js";
import { ROWS_PER_STATEMENT } from "./sql.js";

/** A write that has not begun yet, and will take whatever is unsaved by then. */
interface Planned {
  saved: Promise<void>;
  pulse: Pulse;
}

const STALLED_MS = 5000;

/** This instance's own readings, on their way into the store. */
export class Saving {
  /** How often checks are expected. History counts a gap of twice this as unobserved. */
  checkEveryMs = MINUTE_MS;
  /** With the reading that each had when it was last asked to be saved. */
  readonly #unsaved = new Map<Entry, Entry["reading"]>();
  #flushing: Promise<unknown> | undefined;
  #next: Planned | undefined;
  #partsSaved = 0;
  #prunedAtMs = -Infinity;

  constructor(
    private readonly parts: StoreParts,
    private readonly notices: Notices,
  ) {}

  /** Resolves when the reading is stored, or when that takes too long for a page to wait on. */
  async save(entry: Entry): Promise<void> {
    const { settings, registry } = this.parts;
    if (settings.storeUse === "read-only" || !registry.isKept(entry)) return;
    this.#unsaved.set(entry, entry.reading);
    if (!this.#next || this.#next.pulse.isBroken()) this.#next = this.#plan();
    const planned = this.#next;
    if (!(await join(planned.saved)) && this.#next === planned) this.#next = this.#plan();
  }

  /** Rejects if the store fails, since nothing else keeps a failed run. */
  async recordFailure(entry: Entry, atMs: number): Promise<void> {
    await saveFailure(this.parts.sql, entry, atMs);
    entry.recordedFailureMs = atMs;
  }

  async endFailure(entry: Entry): Promise<void> {
    await this.parts.guard.patiently(() => saveFailure(this.parts.sql, entry, null));
    entry.recordedFailureMs = null;
  }

  /** Resolves when every reading so far is stored, or the store has failed or stalled. */
  async flushed(): Promise<void> {
    // A write may have died with its request, so it is awaited only while it gets on.
    const isOver = this.#flushing && join(this.#flushing).then(() => true);
    for (let seen = -1; isOver && seen !== this.#partsSaved;) {
      seen = this.#partsSaved;
      if (await waitFor(isOver, STALLED_MS)) return;
    }
  }

  /** One write at a time, which takes all the readings that arrived during the last. */
  #plan(): Planned {
    const { guard } = this.parts;
    const pulse = createPulse();
    const own = this.flushed().then(async () => {
      pulse.stop();
      if (this.#next?.pulse === pulse) this.#next = undefined;
      await this.#flush();
      if (this.#flushing === own) this.#flushing = undefined;
    });
    this.#flushing = own;
    return { pulse, saved: guard.isAvoided() ? Promise.resolve() : waitFor(own, guard.patienceMs) };
  }

  /** Readings stay unsaved until they are stored, since this may fail, or die with its request. */
  async #flush(): Promise<void> {
    const { sql, guard, settings, registry } = this.parts;
    const unsaved = this.#unsaved;
    for (const entry of unsaved.keys()) if (!registry.isKept(entry)) unsaved.delete(entry);
    if (unsaved.size === 0) return;
    const pace = createPace();
    for (const part of chunk([...unsaved], ROWS_PER_STATEMENT)) {
      await pace();
      if (!(await guard.attempt(this.#saveAll(part.map(([entry]) => entry))))) return;
      for (const [entry, reading] of part)
        if (unsaved.get(entry) === reading) unsaved.delete(entry);
      this.#partsSaved++;
    }
    if (this.notices.awaitsRecovery()) await guard.attempt(this.notices.endRecovered());
    const nowMs = settings.now();
    if (settings.storeUse !== "app" || Math.abs(nowMs - this.#prunedAtMs) < HOUR_MS) return;
    this.#prunedAtMs = nowMs;
    await guard.attempt(prune(sql, settings.retentionMs, nowMs));
  }

  async #saveAll(entries: readonly Entry[]): Promise<void> {
    const { sql, proofs, registry } = this.parts;
    const items = (await proofs.of(entries)).flatMap(({ entry, source, proof }): Unsaved[] => {
      const { reading } = entry;
      // After a reload, the reading may be of other rows than the proof is.
      if (!reading || !registry.isDefined(source)) return [];
      proofs.noteCheck(source, isFailure(reading.problem));
      return [{ entry, reading, proof: proof.kind === "proven" ? proof.text : null }];
    });
    const times = { nowMs: registry.now(), marginMs: 2 * this.checkEveryMs };
    if (items.length > 0) await saveReadings(sql, items, times);
  }
}
