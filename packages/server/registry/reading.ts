import type { Notice } from "../../core/shared.js";
import type { Diagnosis } from "../problems.js";

/** How far ahead another instance's clock may be while its readings still count as current. */
export const SKEW_MS = 2000;

/** What is known of an entry's data. */
export interface Facts {
  asOfMs: number | null;
  asOfDay: string | null;
  asOfMonth?: string | undefined;
  lastLoadedAtMs: number | null;
  measuredAtMs: number | null;
  /** A newest record that was seen before its own time. It stays wrong when that time has come. */
  futureMs: number | null;
  /** The oldest groups and any others that were late, those without a time first. */
  groups: { count: number; oldest: { key: string | null; asOfMs: number | null }[] } | null;
  revision: string | null;
  /** With `minRows`: the very newest row of the oldest group, where that is later than `asOf`. */
  newestRowMs?: number | undefined;
  /** The last failed run. A reading has it only while that is later than the last load or sync. */
  failedAtMs?: number | undefined;
  /** They were taken over from a reading that may be of other rows. */
  isUnproven?: true | undefined;
}

export const NO_FACTS: Facts = {
  asOfMs: null,
  asOfDay: null,
  lastLoadedAtMs: null,
  measuredAtMs: null,
  futureMs: null,
  groups: null,
  revision: null,
};

/** The times that a source takes from an upstream source that was late at its build. */
export interface LateUpstream {
  /** The root cause. */
  id: string;
  asOfMs: number;
  warnAtMs: number;
  staleAtMs: number | null;
}

/** What a source's upstream sources were at the moment of its build. */
export interface Lineage {
  builtAtMs: number;
  late: LateUpstream | null;
  /** The id of one that is not known to have been in time, or late, at that moment. */
  unknown: string | null;
  /** That one was seen short of rows. Otherwise there is only no reading of it from then. */
  wasLacking?: boolean;
}

/** What is known of an entry after a check. Plain JSON, never changed in place. */
export interface Reading extends Facts {
  problem: Diagnosis | null;
  /** How many checks in a row before this one had a problem. */
  problemsBefore: number;
  /** The newest `asOf` of an earlier check, for as long as this one has none or an older one. */
  lostAsOfMs?: number | undefined;
  /** The sync that stood when rows were last lost. It says nothing of those that are left. */
  lostSyncMs?: number | undefined;
  /** The last good sync that was seen no later than the table. */
  lastSyncMs?: number | undefined;
  /** From the source's `read`. */
  notice: Notice | null;
  lineage: Lineage | null;
  /** Its place in the order in which the checks began, on any instance. */
  turn: number;
  /** When the latest check ended, one that a change mark put off included. */
  checkedAtMs: number;
  /** When the origin itself was last asked. */
  askedAtMs: number;
  /** Its share, where it shared a statement. */
  costMs: number;
  /** Where one scan serves all the source's tenants: what that took. */
  scanMs?: number | undefined;
  /** How long to leave the origin alone, to keep the entry within 1% of a connection. */
  restMs: number;
  isBilled?: boolean | undefined;
  /** The table's change mark from before it was read. */
  mark?: string | undefined;
}
