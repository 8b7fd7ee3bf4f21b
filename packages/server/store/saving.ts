import { chunk, HOUR_MS, MINUTE_MS } from "../../core/shared.js";
import { isFailure } from "../problems.js";
import type { Entry } from "../registry/entry.js";
import { createPulse, join, waitFor, type Pulse } from "../timers.js";
import type { Notices } from "./notices.js";
import { createPace } from "./pace.js";
import type { StoreParts } from "./parts.js";
import { saveReadings, saveRun, type Unsaved } from "./readings.js";
import { prune } from "./retention.js";
import { ROWS_PER_STATEMENT } from "./sql.js";

/** This instance's own readings, on their way into the store. */
export interface Saving {
  /** Resolves when the reading is stored, or when that takes too long for a page to wait on. */
  save(entry: Entry): Promise<void>;
  /** Keeps when a run failed, or with null that one has succeeded. Only this rejects. */
  recordRun(entry: Entry, failedAtMs: number | null): Promise<void>;
  /** Resolves when every reading so far is stored, or the store has failed or stalled. */
  flushed(): Promise<void>;
  /** How often checks are expected. History counts a gap of twice this as unobserved. */
  checkEveryMs: number;
}

const STALLED_MS = 5000;

export function createSaving(parts: StoreParts, notices: Notices): Saving {
  const { sql, guard, proofs, settings, registry } = parts;
  const { now } = settings;
  /** With the reading that each had when it was last asked to be saved. */
  const unsaved = new Map<Entry, Entry["reading"]>();
  let flushing: Promise<unknown> | undefined;
  /** The flush that has not begun yet, and will take whatever is unsaved by then. */
  let next: { saved: Promise<void>; pulse: Pulse } | undefined;
  let partsSaved = 0;
  let prunedAtMs = -Infinity;

  async function saveAll(entries: readonly Entry[]): Promise<void> {
    const kept = entries.filter((one) => registry.isDefined(one.source) && registry.isKnown(one));
    const items = (await proofs.of(kept)).flatMap(({ entry, source, proof }): Unsaved[] => {
      const { reading } = entry;
      // After a reload, the reading may be of other rows than the proof is.
      if (!reading || entry.source !== source) return [];
      proofs.noteCheck(source, isFailure(reading.problem));
      return [{ entry, reading, proof: proof.kind === "proven" ? proof.text : null }];
    });
    const marginMs = 2 * saving.checkEveryMs;
    if (items.length > 0) await saveReadings(sql, items, { nowMs: now(), marginMs });
  }

  function forgetUnknown(): void {
    for (const entry of unsaved.keys()) if (!registry.isKnown(entry)) unsaved.delete(entry);
  }

  async function flush(): Promise<void> {
    // They stay unsaved until they are stored, since this flush may fail, or die with its request.
    const entries = [...unsaved.keys()];
    const pace = createPace();
    for (const part of chunk(entries, ROWS_PER_STATEMENT)) {
      await pace();
      const marks = part.map((entry) => unsaved.get(entry));
      const isSaved = await guard.attempt(saveAll(part));
      if (!isSaved) return forgetUnknown();
      part.forEach((entry, at) => unsaved.get(entry) === marks[at] && unsaved.delete(entry));
      partsSaved++;
    }
    if (entries.length === 0) return;
    if (notices.awaitsRecovery()) await guard.attempt(notices.endRecovered());
    if (settings.storeUse !== "app" || Math.abs(now() - prunedAtMs) < HOUR_MS) return;
    prunedAtMs = now();
    await guard.attempt(prune(sql, settings.retentionMs, prunedAtMs));
  }

  /** A flush may have died with its request, so it is awaited only while it gets on. */
  async function flushed(): Promise<void> {
    const isOver = flushing && join(flushing).then(() => true);
    for (let seen = -1; isOver && seen !== partsSaved;) {
      seen = partsSaved;
      if (await waitFor(isOver, STALLED_MS)) return;
    }
  }

  /** One write at a time, which takes all the readings that arrived during the last. */
  function plan(): NonNullable<typeof next> {
    const pulse = createPulse();
    const own = flushed().then(async () => {
      pulse.stop();
      if (next?.pulse === pulse) next = undefined;
      await flush();
      if (flushing === own) flushing = undefined;
    });
    flushing = own;
    return { pulse, saved: guard.isAvoided() ? Promise.resolve() : waitFor(own, guard.patienceMs) };
  }

  const saving: Saving = {
    checkEveryMs: MINUTE_MS,
    flushed,
    recordRun: (entry, failedAtMs) => saveRun(sql, entry, failedAtMs),
    save(entry) {
      unsaved.set(entry, entry.reading);
      if (!next || next.pulse.isBroken()) next = plan();
      const { saved } = next;
      return join(saved).then((isAlive) => {
        if (!isAlive && next?.saved === saved) next = plan();
      });
    },
  };
  return saving;
}
