import { MAX_DRIFT_MS, type Problem } from "../../core/shared.js";
import { describeError } from "../errors.js";
import { isFailure, isReason, diagnose } from "../problems.js";
import { isRecord } from "../config/options.js";
import { parseTimestamp, readTimestamp } from "../time/timestamp.js";

/** What a check came back with, before any timestamp is read. */
export type Finding =
  | { asOf: unknown; lastLoadedAt?: unknown; measuredAt?: unknown }
  | { problem: Problem; /** Driver text, for `onError` only. */ detail?: string };

/** What is known of a source after a check. */
export interface Reading {
  asOfMs: number | null;
  asOfDay: string | null;
  lastLoadedAtMs: number | null;
  measuredAtMs: number | null;
  /** A newest record that was seen before its own time. It stays wrong when that time has come. */
  futureMs: number | null;
  problem: Problem | null;
  checkedAtMs: number;
}

export const NO_FACTS = {
  asOfMs: null,
  asOfDay: null,
  lastLoadedAtMs: null,
  measuredAtMs: null,
  futureMs: null,
};

export function failed(reason: Problem["reason"], error: unknown): Finding {
  return { problem: diagnose(reason), detail: describeError(error) };
}

/** The finding for what a source's `read` returned. */
export function findingOf(result: unknown): Finding {
  if (!isRecord(result) || result instanceof Date) return { asOf: result };
  const { problem } = result;
  if (isRecord(problem) && isReason(problem.reason) && typeof problem.meaning === "string") {
    return { problem: diagnose(problem.reason, { meaning: problem.meaning }) };
  }
  return { asOf: result.asOf, lastLoadedAt: result.lastLoadedAt, measuredAt: result.measuredAt };
}

/** A check that fails keeps the last good facts; one that succeeds and finds nothing keeps none. */
export function nextReading(
  previous: Reading | null,
  finding: Finding,
  timeZone: string,
  nowMs: number,
): Reading {
  if ("problem" in finding) {
    const { problem } = finding;
    return { ...((isFailure(problem) && previous) || NO_FACTS), problem, checkedAtMs: nowMs };
  }
  const instant = (value: unknown): number | null => {
    if (value == null) return null;
    const read = readTimestamp(value, timeZone, nowMs);
    return "asOfMs" in read ? read.asOfMs : null;
  };
  const read = parseTimestamp(finding.asOf, timeZone);
  const lastLoadedAtMs = instant(finding.lastLoadedAt);
  const nothing = { ...NO_FACTS, lastLoadedAtMs, checkedAtMs: nowMs };
  if ("reason" in read) return { ...nothing, problem: read };
  const measuredAtMs = finding.measuredAt == null ? nowMs : instant(finding.measuredAt);
  const aheadMs = read.asOfMs - Math.min(measuredAtMs ?? nowMs, nowMs);
  if (aheadMs > MAX_DRIFT_MS || read.asOfMs === previous?.futureMs) {
    return { ...nothing, futureMs: read.asOfMs, problem: diagnose("future-timestamp") };
  }
  return {
    asOfMs: read.asOfMs,
    asOfDay: read.asOfDay,
    lastLoadedAtMs,
    measuredAtMs,
    futureMs: null,
    problem: null,
    checkedAtMs: nowMs,
  };
}
