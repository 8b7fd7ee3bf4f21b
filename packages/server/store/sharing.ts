import { diagnose, isFailure } from "../problems.js";
import type { Entry } from "../registry/entry.js";
import { NO_FACTS, type Reading } from "../registry/reading.js";
import { inBatches, pause, waitFor } from "../timers.js";
import type { StoreParts } from "./parts.js";
import { digestOf, withoutProof, type EntryProof } from "./proofs.js";
import { claimChecks, isAhead, selectReadings, type StoredReading } from "./readings.js";
import { inParts } from "./sql.js";

/** How long one instance's claim keeps the others from checking; also the cost of its crash. */
const LEASE_MS = 5000;
/** A command has no page to hurry for. */
const READ_ONLY_PATIENCE_MS = 1500;

/**
 * As much of a stored reading as may be taken. Without proof that it is of the same rows, that is
 * never enough to be fresh: a time in the future, a late build, and the last known facts where the
 * database is down or the definition is not known.
 */
function takenFrom(stored: StoredReading, { entry, proof }: EntryProof): Reading | null {
  const { reading, digest } = stored;
  if (proof.kind === "proven" && proof.text === stored.proof) return reading;
  if (!reading || entry.reading) return null;
  if (digest !== null && digest !== digestOf(entry.source)) return null;
  const lineage = reading.lineage?.late ? reading.lineage : null;
  const problem = diagnose("checking");
  const dropped = { problemsBefore: 0, notice: null, mark: undefined };
  const remains: Reading = { ...reading, ...dropped, lineage, problem, isUnproven: true };
  if (digest === null || proof.kind === "failed") return remains;
  const { futureMs } = reading;
  return futureMs === null && !lineage ? null : { ...remains, ...NO_FACTS, futureMs };
}

/** Readings that other instances took. Nothing here rejects: without its store, one checks alone. */
export class Sharing {
  readonly #patienceMs: number;
  readonly #peekWaitMs: number;

  constructor(private readonly parts: StoreParts) {
    const { storeUse, waitMs } = parts.settings;
    this.#patienceMs = storeUse === "read-only" ? READ_ONLY_PATIENCE_MS : parts.guard.patienceMs;
    this.#peekWaitMs = Math.max(waitMs, 1000);
  }

  /** Brings newer stored readings into the entries, before they are measured. */
  readonly pull = inBatches((entries: Entry[]) => this.#pull(entries, this.#patienceMs));

  /** The same with all of a page's patience, since no check follows. */
  readonly peek = inBatches((entries: Entry[]) =>
    waitFor(this.#pull(entries, this.#peekWaitMs), this.#peekWaitMs),
  );

  /** Takes only what needs no proof, however slow the store is. */
  readonly recall = inBatches((entries: Entry[]) =>
    this.parts.guard.patiently(() =>
      inParts(entries.map(withoutProof), async (part) => {
        await this.#adopt(part);
      }),
    ),
  );

  /**
   * Gives each due entry as soon as no other instance is checking it. By then it has that
   * instance's reading, or its check is this one's to make.
   */
  async *divide(entries: readonly Entry[]): AsyncIterable<Entry[]> {
    const leaseMs = Math.ceil(Math.min(LEASE_MS, this.parts.settings.timeoutMs / 2));
    let awaited = await this.#prove(entries, this.#patienceMs);
    const givesUpAtMs = performance.now() + 2 * leaseMs;
    for (let pauseMs = 20; awaited.length > 0; pauseMs = Math.min(1.5 * pauseMs, 250)) {
      const lost = await inParts(awaited, (part) => this.#claim(part, leaseMs));
      const left = new Set(performance.now() < givesUpAtMs ? lost : []);
      yield awaited.filter((one) => !left.has(one)).map(({ entry }) => entry);
      awaited = [...left];
      if (left.size > 0) await pause(pauseMs);
    }
  }

  /** An instance that only reads makes every check itself. */
  async #prove(entries: readonly Entry[], patienceMs: number): Promise<EntryProof[]> {
    const { guard, proofs, settings } = this.parts;
    if (guard.isAvoided() || settings.storeUse === "read-only") return entries.map(withoutProof);
    // At a cold start this opens the connection, which the check would have to wait for too.
    return proofs.of(entries, 3 * patienceMs);
  }

  async #pull(entries: readonly Entry[], patienceMs: number): Promise<void> {
    await inParts(await this.#prove(entries, patienceMs), async (part) => {
      await this.parts.guard.briefly(() => this.#adopt(part), 2 * patienceMs);
    });
  }

  /** One look at the store. Gives those that another instance is checking. */
  async #claim(part: readonly EntryProof[], leaseMs: number): Promise<EntryProof[]> {
    const { sql, guard, registry } = this.parts;
    // It may be the first to connect.
    const seenTurns = (await guard.briefly(() => this.#adopt(part), 2 * this.#patienceMs))?.value;
    const nowMs = registry.now();
    // Waiting is of use only for a reading that could stand in, and an unknown tenant gets no row.
    const due = part.filter(
      ({ entry, proof }) =>
        proof.kind === "proven" && !entry.isCurrent(nowMs) && registry.isKept(entry),
    );
    if (!seenTurns || due.length === 0) return [];
    const lost = await guard.briefly(() => claimChecks(sql, due, { seenTurns, nowMs, leaseMs }));
    return lost?.value ?? [];
  }

  /** Takes stored rows into their entries, and gives the turn of each. */
  async #adopt(part: readonly EntryProof[]): Promise<Map<Entry, number>> {
    const { sql, registry } = this.parts;
    const seenTurns = new Map<Entry, number>();
    for (const [one, stored] of await selectReadings(sql, part)) {
      const { entry, source, proof } = one;
      seenTurns.set(entry, stored.turn);
      // No check can see these, and they need no proof.
      entry.hasHadRows ||= stored.hasHadRows;
      entry.recordedFailureMs = stored.recordedFailureMs;
      // After a reload, the proof may be of another function's rows.
      if (proof.kind === "pending" || entry.source !== source) continue;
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
    return seenTurns;
  }
}
