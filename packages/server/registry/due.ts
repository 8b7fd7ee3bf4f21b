import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../core/shared.js";
import type { Source } from "../config/source.js";
import { isFailure } from "../problems.js";
import type { Reading } from "./reading.js";
import type { Times } from "./times.js";

/** When a reading is to be taken again. */
export interface Due {
  checkAtMs: number;
  /** Until then, a change mark that has not moved puts the check off. */
  markUntilMs: number;
  /** Just after the first deadline that the origin has not been asked since. */
  deadlineAtMs: number;
}

export const DUE_NOW: Due = {
  checkAtMs: -Infinity,
  markUntilMs: -Infinity,
  deadlineAtMs: Infinity,
};

/** `times` are the reading's under each of the source's SLAs. */
type Rule = (source: Source, reading: Reading, times: readonly Times[]) => number;

export const MIN_REST_MS = 15_000;
/** A little over 100, so that the checks at deadlines also fit into 1% of a connection's time. */
const REST_PER_COST = 110;
/** A mark can trail a commit by some seconds, which a check that costs less is not worth. */
const COSTLY_MS = 50;
const MAX_REUSE_UNLESS_FRESH_MS = 5 * MINUTE_MS;
const FIRST_RETRY_MS = 5000;
const CATALOG_EVERY_MS = 2 * MINUTE_MS;
const MAX_BILLED_BACK_OFF_MS = 6 * HOUR_MS;
const MAX_BILLED_OUTAGE_BACK_OFF_MS = 15 * MINUTE_MS;

/** One slow check may be a cold connection or a stall; a second shows that the entry is costly. */
export function restAfter(costMs: number, previous: Reading | null): number {
  const lastCostMs = previous?.scanMs ?? previous?.costMs ?? 0;
  return Math.ceil(REST_PER_COST * Math.min(costMs, 2 * lastCostMs));
}

export function isCostly({ restMs }: Reading): boolean {
  return restMs >= REST_PER_COST * COSTLY_MS;
}

function clamp(valueMs: number, leastMs: number, mostMs: number): number {
  return Math.max(leastMs, Math.min(valueMs, mostMs));
}

function shortestLimitMs({ slas }: Source): number {
  let shortestMs = Infinity;
  for (const { limits } of slas) shortestMs = Math.min(shortestMs, limits?.warnAfterMs ?? DAY_MS);
  return shortestMs;
}

const reuseLimitMs: Rule = (source, { problem, askedAtMs }, times) => {
  const isFresh = !problem && times.every(({ warnAtMs }) => askedAtMs <= (warnAtMs ?? Infinity));
  return Math.min(shortestLimitMs(source) / 10, isFresh ? Infinity : MAX_REUSE_UNLESS_FRESH_MS);
};

/** The first retry is soon, since most failures pass. Costly and billed ones then grow apart. */
const afterFailureMs: Rule = (source, reading, times) => {
  const { cacheTtlMs } = source;
  const isOutage = reading.problem?.reason === "unreachable";
  // A billed engine may not tell a failed query from an outage. Elsewhere an outage costs nothing.
  if (isOutage && !reading.isBilled) return Math.min(cacheTtlMs ?? Infinity, FIRST_RETRY_MS);
  if (cacheTtlMs !== null) return cacheTtlMs;
  const billedMs = isOutage ? MAX_BILLED_OUTAGE_BACK_OFF_MS : MAX_BILLED_BACK_OFF_MS;
  const mostMs = reading.isBilled
    ? billedMs
    : Math.min(reading.restMs, reuseLimitMs(source, reading, times));
  return clamp(FIRST_RETRY_MS * 4 ** reading.problemsBefore, FIRST_RETRY_MS, mostMs);
};

/** While a load is awaited, each billed query waits as long again as the load has been. */
const afterBilledMs: Rule = (source, reading, times) => {
  const hasCatalog = reading.mark !== undefined;
  const leastMs = hasCatalog ? HOUR_MS : 5 * MINUTE_MS;
  if (reading.problem)
    return clamp(leastMs * 2 ** reading.problemsBefore, leastMs, MAX_BILLED_BACK_OFF_MS);
  const awaitedSinceMs = Math.min(...times.map((one) => one.dueAtMs ?? one.warnAtMs ?? Infinity));
  const awaitedMs = reading.askedAtMs - awaitedSinceMs;
  if (awaitedMs > 0) return clamp(awaitedMs, leastMs, MAX_BILLED_BACK_OFF_MS);
  const isScheduled = times.some(({ dueAtMs }) => dueAtMs !== null);
  if (hasCatalog || isScheduled) return DAY_MS;
  return clamp(shortestLimitMs(source) / 8, CATALOG_EVERY_MS, DAY_MS);
};

/** Past a deadline, the origin gets one more look before anyone is told that it is late. */
function nextDeadlineMs({ askedAtMs, isBilled }: Reading, times: readonly Times[]): number {
  let firstMs = Infinity;
  for (const { dueAtMs, warnAtMs, staleAtMs, own } of times) {
    for (const atMs of [isBilled ? dueAtMs : null, warnAtMs, staleAtMs, own.warnAtMs]) {
      if (atMs !== null && atMs >= askedAtMs) firstMs = Math.min(firstMs, atMs + 1);
    }
  }
  return firstMs;
}

export function dueAfter(source: Source, reading: Reading, times: readonly Times[]): Due {
  const { askedAtMs, checkedAtMs, restMs, mark } = reading;
  const deadlineAtMs = nextDeadlineMs(reading, times);
  const due = (checkAtMs: number, markUntilMs = -Infinity): Due => ({
    checkAtMs: Math.min(checkAtMs, deadlineAtMs),
    markUntilMs: Math.min(markUntilMs, deadlineAtMs),
    deadlineAtMs,
  });

  if (isFailure(reading.problem)) return due(checkedAtMs + afterFailureMs(source, reading, times));
  if (source.cacheTtlMs !== null) return due(checkedAtMs + source.cacheTtlMs);
  if (reading.isBilled) {
    const queryAtMs = askedAtMs + afterBilledMs(source, reading, times);
    if (mark === undefined) return due(queryAtMs);
    // A table that changes all day is billed no more than a hundred times within its limit.
    const restedAtMs = askedAtMs + Math.max(shortestLimitMs(source) / 100, restMs);
    const catalogAtMs = Math.max(checkedAtMs + CATALOG_EVERY_MS, restedAtMs);
    return due(Math.min(catalogAtMs, queryAtMs), queryAtMs);
  }
  const reuseMs = reuseLimitMs(source, reading, times);
  const checkAtMs = Math.max(checkedAtMs + MIN_REST_MS, askedAtMs + Math.min(restMs, reuseMs));
  // A check that is put off is followed by a rest too, which must end within the reuse limit.
  return due(checkAtMs, isCostly(reading) ? askedAtMs + reuseMs - MIN_REST_MS : -Infinity);
}
