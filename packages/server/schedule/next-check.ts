import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../core/shared.js";
import type { Source } from "../config/source.js";
import { isFailure } from "../problems.js";
import type { Reading } from "../registry/reading.js";
import type { Deadlines } from "../sla/sla.js";

/** All that the schedule goes by. */
export interface Scheduled {
  source: Pick<Source, "cacheTtlMs" | "slas">;
  reading: Reading;
  /** Under each of the source's SLAs. */
  deadlines: readonly Deadlines[];
}

const CHEAP_EVERY_MS = 15_000;
const FIRST_RETRY_MS = 5000;
const CATALOG_EVERY_MS = 2 * MINUTE_MS;
const MAX_BILLED_BACK_OFF_MS = 6 * HOUR_MS;

function clamp(valueMs: number, leastMs: number, mostMs: number): number {
  return Math.max(leastMs, Math.min(valueMs, mostMs));
}

function shortestLimitMs({ source }: Scheduled): number {
  return Math.min(...source.slas.map(({ limits }) => limits?.warnAfterMs ?? DAY_MS));
}

/** The first retry is soon, since most failures pass. Costly ones then grow apart. */
function afterFailureMs({ source: { cacheTtlMs }, reading }: Scheduled): number {
  // A database that cannot be reached bears no cost.
  if (reading.problem?.reason === "unreachable")
    return Math.min(cacheTtlMs ?? Infinity, FIRST_RETRY_MS);
  if (cacheTtlMs !== null) return cacheTtlMs;
  const mostMs = reading.billing ? MAX_BILLED_BACK_OFF_MS : reading.restMs;
  return clamp(FIRST_RETRY_MS * 4 ** reading.problemsBefore, FIRST_RETRY_MS, mostMs);
}

/** While a load is awaited, each billed query waits as long again as the load has been. */
function afterBilledMs(scheduled: Scheduled): number {
  const { reading, deadlines } = scheduled;
  const hasCatalog = reading.billing?.mark != null;
  const leastMs = hasCatalog ? HOUR_MS : 5 * MINUTE_MS;
  if (reading.problem)
    return clamp(leastMs * 2 ** reading.problemsBefore, leastMs, MAX_BILLED_BACK_OFF_MS);
  const awaitedSinceMs = Math.min(
    ...deadlines.map((one) => one.dueAtMs ?? one.warnAtMs ?? Infinity),
  );
  const awaitedMs = reading.askedAtMs - awaitedSinceMs;
  if (awaitedMs > 0) return clamp(awaitedMs, leastMs, MAX_BILLED_BACK_OFF_MS);
  const isScheduled = deadlines.some(({ dueAtMs }) => dueAtMs !== null);
  if (hasCatalog || isScheduled) return DAY_MS;
  return clamp(shortestLimitMs(scheduled) / 8, CATALOG_EVERY_MS, DAY_MS);
}

function routineAtMs(scheduled: Scheduled): number {
  const { source, reading } = scheduled;
  if (isFailure(reading.problem)) return reading.checkedAtMs + afterFailureMs(scheduled);
  if (source.cacheTtlMs !== null) return reading.checkedAtMs + source.cacheTtlMs;
  if (reading.billing) return reading.askedAtMs + afterBilledMs(scheduled);
  return reading.checkedAtMs + Math.max(CHEAP_EVERY_MS, reading.restMs);
}

/** Past a deadline, the origin gets one more look before anyone is told that it is late. */
function deadlineAtMs({ reading, deadlines }: Scheduled): number {
  let firstMs = Infinity;
  for (const { dueAtMs, warnAtMs, staleAtMs } of deadlines) {
    for (const atMs of [reading.billing ? dueAtMs : null, warnAtMs, staleAtMs]) {
      if (atMs !== null && atMs >= reading.askedAtMs) firstMs = Math.min(firstMs, atMs + 1);
    }
  }
  return firstMs;
}

function queryAtMs(scheduled: Scheduled): number {
  return Math.min(routineAtMs(scheduled), deadlineAtMs(scheduled));
}

/** A table that changes all day is billed no more than a hundred times within its limit. */
function catalogAtMs(scheduled: Scheduled): number {
  const { billing, checkedAtMs, askedAtMs, restMs } = scheduled.reading;
  if (billing?.mark == null || scheduled.source.cacheTtlMs !== null) return Infinity;
  const quietMs = Math.max(shortestLimitMs(scheduled) / 100, restMs);
  return Math.max(checkedAtMs + CATALOG_EVERY_MS, askedAtMs + quietMs);
}

/** When a reading stops being reused. */
export function nextCheckAt(scheduled: Scheduled): number {
  return Math.min(queryAtMs(scheduled), catalogAtMs(scheduled));
}

/** The mark that may put off a check that begins now. */
export function markAt(scheduled: Scheduled, nowMs: number): string | undefined {
  const { askedAtMs, billing } = scheduled.reading;
  const mayPutOff = nowMs >= askedAtMs && nowMs < queryAtMs(scheduled);
  return mayPutOff ? (billing?.mark ?? undefined) : undefined;
}
