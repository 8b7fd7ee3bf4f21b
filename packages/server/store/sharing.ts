import { diagnose, isFailure } from "../problems.js";
import type { Entry } from "../registry/entry.js";
import { NO_FACTS, type Reading } from "../registry/reading.js";
import { inBatches, pause, waitFor } from "../timers.js";
import type { StoreParts } from "./parts.js";
import { digestOf, textOf, type EntryProof } from "./proofs.js";
import {
  claimChecks,
  isAhead,
  selectReadings,
  type StoredReading,
  type WithRow,
} from "./readings.js";
import { inParts } from "./sql.js";

/** How long one instance's claim keeps the others from checking; also the cost of its crash. */
const LEASE_MS = 5000;

function withoutProof(entry: Entry): EntryProof {
  return { entry, source: entry.source, proof: "pending" };
}

/**
 * As much of a stored reading as may be taken. Without proof that it is of the same rows, that is
 * never enough to be fresh: a time in the future, a late build, and the last known facts where the
 * database is down or the definition is not known.
 */
function takenFrom(stored: StoredReading, { entry, proof }: EntryProof): Reading | null {
  const { reading, definition } = stored;
  if (stored.proof !== null && stored.proof === textOf(proof)) return reading;
  if (!reading || entry.reading) return null;
  if (definition !== null && definition !== digestOf(entry.source)) return null;
  const lineage = reading.lineage?.late ? reading.lineage : null;
  const problem = diagnose("checking");
  const dropped = { problemsBefore: 0, notice: null, mark: undefined };
  const remains: Reading = { ...reading, ...dropped, lineage, problem, isUnproven: true };
  if (definition === null || proof === "failed") return remains;
  const { futureMs } = reading;
  return futureMs === null && !lineage ? null : { ...remains, ...NO_FACTS, futureMs };
}

/** Readings that other instances took. Nothing here rejects: without its store, one checks alone. */
export class Sharing {
  constructor(private readonly parts: StoreParts) {}

  /** Brings newer stored readings into the entries. */
  readonly pull = inBatches(async (entries: Entry[]) => {
    const patienceMs = this.#pullPatienceMs();
    await inParts(await this.#prove(entries, patienceMs), async (part) => {
      await this.parts.guard.briefly(() => this.#adopt(part), patienceMs);
    });
  });

  /** The same for a page, which waits once for all of it. */
  peek(entries: readonly Entry[]): Promise<void> {
    return waitFor(this.pull(entries), this.#pullPatienceMs());
  }

  /** Takes only what needs no proof, however slow the store is. */
  readonly recall = inBatches((entries: Entry[]) =>
    this.parts.guard.patiently(() =>
      inParts(entries.map(withoutProof), (part) => this.#adopt(part)),
    ),
  );

  /**
   * Gives each due entry as soon as no other instance is checking it. By then it has that
   * instance's reading, or its check is this one's to make.
   */
  async *divide(entries: readonly Entry[]): AsyncIterable<Entry[]> {
    const { guard, settings } = this.parts;
    const leaseMs = Math.ceil(Math.min(LEASE_MS, settings.timeoutMs / 2));
    // At a cold start this opens the connection, which the check would have to wait for too.
    let awaited = await this.#prove(entries, 3 * guard.patienceMs);
    const givesUpAtMs = performance.now() + 2 * leaseMs;
    for (let pauseMs = 20; awaited.length > 0; pauseMs = Math.min(1.5 * pauseMs, 250)) {
      const lost = await inParts(awaited, (part) => this.#claim(part, leaseMs));
      const left = new Set(performance.now() < givesUpAtMs ? lost : []);
      yield awaited.map(({ entry }) => entry).filter((entry) => !left.has(entry));
      awaited = awaited.filter(({ entry }) => left.has(entry));
      if (left.size > 0) await pause(pauseMs);
    }
  }

  /** All of `wait`, since no page waits for a check after it. */
  #pullPatienceMs(): number {
    return Math.max(this.parts.settings.waitMs, 2 * this.parts.guard.patienceMs, 1000);
  }

  /** An instance that only reads makes every check itself. */
  async #prove(entries: readonly Entry[], patienceMs: number): Promise<EntryProof[]> {
    const { guard, proofs, settings } = this.parts;
    if (guard.isAvoided() || settings.storeUse === "read-only") return entries.map(withoutProof);
    return proofs.of(entries, patienceMs);
  }

  /** One look at the store. Gives those that another instance is checking. */
  async #claim(part: readonly EntryProof[], leaseMs: number): Promise<Entry[]> {
    const { sql, guard, registry } = this.parts;
    // It may be the first to connect.
    const seen = await guard.briefly(() => this.#adopt(part), 2 * guard.patienceMs);
    const nowMs = registry.now();
    // Waiting is of use only for a reading that could stand in, and an unknown tenant gets no row.
    const due = seen?.value.filter(
      ({ entry, proof }) => textOf(proof) && !entry.isCurrent(nowMs) && registry.isKept(entry),
    );
    if (!due?.length) return [];
    return (await guard.briefly(() => claimChecks(sql, due, nowMs, leaseMs)))?.value ?? [];
  }

  /** Takes stored rows into their entries, and gives each with its row. */
  async #adopt(part: readonly EntryProof[]): Promise<(EntryProof & WithRow)[]> {
    const { sql, registry } = this.parts;
    const seen = await selectReadings(sql, part);
    for (const one of seen) {
      const { entry, source, proof, stored } = one;
      if (!stored) continue;
      // No check can see these, and they need no proof.
      entry.hasHadRows ||= stored.hasHadRows;
      entry.recordedFailureMs = stored.recordedFailureMs;
      if (!entry.reading && stored.definition === digestOf(entry.source))
        entry.stored = stored.reading;
      // After a reload, the proof may be of another function's rows.
      if (proof === "pending" || entry.source !== source) continue;
      if (isAhead(stored.turn, registry.now())) continue;
      entry.follow(stored.turn);
      const reading = takenFrom(stored, one);
      if (!reading || !registry.accept(entry, reading)) continue;
      // Another instance's failure may be its own, such as a wrong password. And one that could not
      // reach the store has taken an emptied table for a new one.
      const isEmptied = entry.hasHadRows && source.awaitsFirstLoad;
      if (isFailure(reading.problem) || (isEmptied && reading.problem?.reason === "first-load"))
        entry.expire();
    }
    return seen;
  }
}
