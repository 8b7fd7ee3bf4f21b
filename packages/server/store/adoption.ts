import { diagnose, isFailure } from "../problems.js";
import type { Entry } from "../registry/entry.js";
import { NO_FACTS, type Reading } from "../registry/reading.js";
import { digestOf, type Proof } from "./proofs.js";
import { isAhead, selectReadings, type StoredReading } from "./readings.js";
import { inParts, type Sql } from "./sql.js";

/**
 * What an entry with no reading may keep of one that is not provably of its rows. It is never
 * enough to be fresh: a time in the future, a late build, and the last known facts where the
 * database is down or the definition is not known.
 */
function remainsOf(entry: Entry, stored: StoredReading, proof: Proof): Reading | null {
  const { reading, digest } = stored;
  if (!reading || entry.reading) return null;
  if (digest !== null && digest !== digestOf(entry.source)) return null;
  const lineage = reading.lineage?.late ? reading.lineage : null;
  const problem = diagnose("checking");
  const dropped = { problemsBefore: 0, notice: null, mark: undefined, lastSyncMs: undefined };
  const unproven = { ...reading, ...dropped, lineage, problem };
  if (digest === null || proof.kind === "failed") return unproven;
  const { futureMs } = reading;
  return futureMs === null && !lineage ? null : { ...unproven, ...NO_FACTS, futureMs };
}

/** What no check can see, and needs no proof: that a table once had rows, and that a run failed. */
function recall(entry: Entry, stored: StoredReading | undefined): void {
  entry.hasHadRows ||= stored?.hasHadRows ?? false;
  if (stored) entry.recordedFailureMs = stored.failedAtMs;
}

export function recallAll(sql: Sql, entries: readonly Entry[]): Promise<unknown> {
  return inParts(entries, async (part) => {
    const items = part.map((entry) => ({ entry }));
    const stored = await selectReadings(sql, items);
    part.forEach((entry, at) => recall(entry, stored[at]));
  });
}

/** Takes into an entry as much of a stored reading as its proof allows. */
export function adopt(entry: Entry, stored: StoredReading, proof: Proof, nowMs: number): void {
  recall(entry, stored);
  if (proof.kind === "pending" || isAhead(stored.turn, nowMs)) return;
  entry.follow(stored.turn);
  const isProven = proof.kind === "proven" && proof.text === stored.proof;
  const reading = isProven ? stored.reading : remainsOf(entry, stored, proof);
  if (!reading || !entry.accept(reading)) return;
  // Another instance's failure may be its own, such as a wrong password. And one that could not
  // reach the store has taken an emptied table for a new one.
  const isEmptied = entry.source.awaitsFirstLoad && entry.hasHadRows;
  if (isFailure(reading.problem) || (isEmptied && reading.problem?.reason === "first-load")) {
    entry.expire();
  }
}
