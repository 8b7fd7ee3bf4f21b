import type { Notice } from "../../core/shared.js";
import type { Diagnosis } from "../problems.js";

/** How far ahead another instance's clock may be while its readings still count as current. */
export const SKEW_MS = 2000;

/** What is known of an entry's data. */
export interface Facts {
  asOfMs: number | null;
  asOfDay: string | null;
  lastLoadedAtMs: number | null;
  measuredAtMs: number | null;
  /** A newest record that was seen before its own time. It stays wrong when that time has come. */
  futureMs: number | null;
  /** The oldest groups, those without a time first. */
  groups: { count: number; oldest: { key: string | null; asOfMs: number | null }[] } | null;
  revision: string | null;
  /** With `minRows`: the very newest row of the oldest group, where that is later than `asOf`. */
  newestRowMs?: number;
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
  /** The id of one that no reading speaks for at that moment. */
  unknown: string | null;
}

/** What is known of an entry after a check. Plain JSON, never changed in place. */
export interface Reading extends Facts {
  problem: Diagnosis | null;
  /** How many checks in a row before this one had a problem. */
  problemsBefore: number;
  /** The newest `asOf` of an earlier check, for as long as this one has none or an older one. */
  lostAsOfMs?: number;
  /** From the source's `read`. */
  notice: Notice | null;
  lineage: Lineage | null;
  /** Its place in the order in which the checks began, on any instance. */
  turn: number;
  /** When the latest check ended, one that a catalog put off included. */
  checkedAtMs: number;
  /** When the origin itself was last asked. */
  askedAtMs: number;
  /** When a check last looked at every row. */
  wholeAtMs: number;
  costMs: number;
  /** How long to leave the origin alone, to keep the source within its share of a connection. */
  restMs: number;
  /** Only on an engine that bills. The mark is null where its catalog tells nothing. */
  billing: { mark: string | null } | null;
}
