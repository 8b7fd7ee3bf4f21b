import { diagnose, isFailure } from "../problems.js";
import type { Entry } from "../registry/entry.js";
import { NO_FACTS, type Reading } from "../registry/reading.js";
import { digestOf, type Proof } from "./proofs.js";
import { isAhead, type StoredReading } from "./readings.js";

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

/** Takes into an entry as much of a stored reading as its proof allows. */
export function adopt(entry: Entry, stored: StoredReading, proof: Proof, nowMs: number): void {
  entry.hasHadRows ||= stored.hasHadRows;
  entry.recordedFailureMs = stored.failedAtMs;
  if (isAhead(stored.turn, nowMs)) return;
  entry.follow(stored.turn);
  const isProven = proof.kind === "proven" && proof.text === stored.proof;
  const reading = isProven ? stored.reading : remainsOf(entry, stored, proof);
  // Another instance's failure may be its own, such as a wrong password.
  if (reading && entry.accept(reading) && isFailure(reading.problem)) entry.expire();
}
