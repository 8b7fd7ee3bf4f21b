import { HOUR_MS, MINUTE_MS } from "../../core/shared.js";
import { isFailure } from "../problems.js";
import type { Entry } from "../registry/entry.js";
import { join, waitFor } from "../timers.js";
import type { Notices } from "./notices.js";
import type { StoreParts } from "./parts.js";
import { textOf } from "./proofs.js";
import { saveFailure, saveReadings, type Unsaved } from "./readings.js";
import { prune } from "./retention.js";
import { inParts } from "./sql.js";

/** It follows the one before it, and takes whatever is unsaved by then. */
interface Write {
  done: Promise<void>;
  /** `done`, for as long as a page waits. */
  awaited: Promise<void>;
  /** Further readings count on it until it begins, or is so late that it may have died. */
  openUntilMs: number;
}

const STALLED_MS = 5000;

/** This instance's own readings, on their way into the store. */
export class Saving {
  /** How often checks are expected. History counts a gap of twice this as unobserved. */
  checkEveryMs = MINUTE_MS;
  /** With the reading that each had when it was last asked to be saved. */
  readonly #unsaved = new Map<Entry, Entry["reading"]>();
  #last: Write | undefined;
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
    const last = this.#last;
    const write = last && performance.now() < last.openUntilMs ? last : this.#plan();
    if (!(await join(write.awaited)) && this.#last === write) this.#plan();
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
    const isOver = this.#last && join(this.#last.done).then(() => true);
    for (let seen = -1; isOver && seen !== this.#partsSaved;) {
      seen = this.#partsSaved;
      if (await waitFor(isOver, STALLED_MS)) return;
    }
  }

  #plan(): Write {
    const { guard, registry } = this.parts;
    const done = this.flushed().then(async () => {
      write.openUntilMs = 0;
      for (const entry of this.#unsaved.keys())
        if (!registry.isKept(entry)) this.#unsaved.delete(entry);
      if (this.#unsaved.size > 0) await guard.attempt(this.#flush());
      if (this.#last === write) this.#last = undefined;
    });
    const awaited = guard.isAvoided() ? Promise.resolve() : waitFor(done, guard.patienceMs);
    const write: Write = { done, awaited, openUntilMs: performance.now() + STALLED_MS };
    return (this.#last = write);
  }

  /** Readings stay unsaved until they are stored, since this may fail, or die with its request. */
  async #flush(): Promise<void> {
    const { sql, settings } = this.parts;
    await inParts([...this.#unsaved], async (part) => {
      await this.#saveAll(part.map(([entry]) => entry));
      for (const [entry, reading] of part)
        if (this.#unsaved.get(entry) === reading) this.#unsaved.delete(entry);
      this.#partsSaved++;
    });
    await this.notices.endRecovered();
    const nowMs = settings.now();
    if (settings.storeUse !== "app" || Math.abs(nowMs - this.#prunedAtMs) < HOUR_MS) return;
    this.#prunedAtMs = nowMs;
    await prune(sql, settings.retentionMs, nowMs);
  }

  async #saveAll(entries: readonly Entry[]): Promise<void> {
    const { sql, proofs, registry } = this.parts;
    const items = (await proofs.of(entries)).flatMap(({ entry, source, proof }): Unsaved[] => {
      const { reading } = entry;
      // After a reload, the reading may be of other rows than the proof is.
      if (!reading || !registry.isDefined(source)) return [];
      proofs.noteCheck(source, isFailure(reading.problem));
      return [{ entry, reading, proof: textOf(proof) }];
    });
    const times = { nowMs: registry.now(), marginMs: 2 * this.checkEveryMs };
    if (items.length > 0) await saveReadings(sql, items, times);
  }
}
