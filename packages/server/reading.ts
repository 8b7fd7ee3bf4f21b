import type { Problem } from "../core/snapshot.js";
import { describeError } from "./errors.js";
import { isFailure, isReason, problemOf } from "./problems.js";
import { isRecord } from "./options.js";
import { readTimestamp } from "./time/timestamp.js";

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
  problem: Problem | null;
  checkedAtMs: number;
}

export const NO_FACTS = { asOfMs: null, asOfDay: null, lastLoadedAtMs: null, measuredAtMs: null };

export function failed(reason: Problem["reason"], error: unknown): Finding {
  return { problem: problemOf(reason), detail: describeError(error) };
}

/** The finding for what a source's `read` returned. */
export function findingOf(result: unknown): Finding {
  if (!isRecord(result) || result instanceof Date) return { asOf: result };
  const { problem } = result;
  if (isRecord(problem) && isReason(problem.reason) && typeof problem.meaning === "string") {
    return { problem: problemOf(problem.reason, problem.meaning) };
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
  const read = readTimestamp(finding.asOf, timeZone, nowMs);
  const lastLoadedAtMs = instant(finding.lastLoadedAt);
  if ("reason" in read) return { ...NO_FACTS, lastLoadedAtMs, problem: read, checkedAtMs: nowMs };
  return {
    asOfMs: read.asOfMs,
    asOfDay: read.asOfDay,
    lastLoadedAtMs,
    measuredAtMs: finding.measuredAt == null ? nowMs : instant(finding.measuredAt),
    problem: null,
    checkedAtMs: nowMs,
  };
}
