import { lacksRows, MAX_DRIFT_MS } from "../../core/shared.js";
import type { Source } from "../config/source.js";
import { fingerprint } from "../fingerprint.js";
import type { Finding, GroupFinding } from "../probe/check.js";
import { diagnose, isFailure, type Diagnosis } from "../problems.js";
import { parseTimestamp, readTimestamp, type Timestamp } from "../time/timestamp.js";
import { NO_FACTS, SKEW_MS, type Facts, type Reading } from "./reading.js";

export interface Interpretation extends Facts {
  problem: Diagnosis | null;
}

/** When a check began, and when it ended. */
export interface CheckTimes {
  askedAtMs: number;
  nowMs: number;
}

/** A group, or all the rows of a source that has none. */
interface Part {
  key: string | null;
  /** Null where it has no rows, or too few. */
  asOf: Timestamp | null;
  newestMs: number | null;
  problem: Diagnosis | null;
}

const NAMED_GROUPS = 10;

function timeOf(value: unknown, source: Source, { serverZone }: Finding): Timestamp | Diagnosis {
  const read = parseTimestamp(value, source.timeZone ?? "UTC");
  if ("reason" in read || !read.isWallTime || source.timeZone !== null || !serverZone) return read;
  const fix = `Its times carry no zone, and its server is in ${serverZone}. Set timeZone on this source, or in defaults: that zone's IANA name if they are the server's local time, or "UTC".`;
  return diagnose("no-time-zone", { fix });
}

function zoneProblemOf(value: unknown, source: Source, finding: Finding): Diagnosis | null {
  const read = timeOf(value, source, finding);
  return "reason" in read && read.reason === "no-time-zone" ? read : null;
}

function partOf(group: GroupFinding, source: Source, finding: Finding): Part {
  const { key } = group;
  const asOf = group.hasTooFewRows ? diagnose("too-few-rows") : timeOf(group.asOf, source, finding);
  const newest = group.newest == null ? asOf : timeOf(group.newest, source, finding);
  const newestMs = "asOfMs" in newest ? newest.asOfMs : null;
  if ("reason" in asOf) {
    const isMissing = finding.groups && asOf.reason === "no-rows";
    return { key, asOf: null, newestMs, problem: isMissing ? diagnose("missing-group") : asOf };
  }
  return { key, asOf, newestMs, problem: "reason" in newest ? newest : null };
}

/** Oldest first, after those without a time. */
function partsOf(source: Source, finding: Finding): Part[] {
  const { groups, asOf, newest } = finding;
  if (!groups) return [partOf({ key: null, asOf, newest }, source, finding)];
  const found = new Set(groups.map(({ key }) => key));
  const expected = ("expectGroups" in source.origin && source.origin.expectGroups) || [];
  const missing = expected.filter((key) => !found.has(key)).map((key) => ({ key, asOf: null }));
  const ageOrder = (part: Part): number => part.asOf?.asOfMs ?? Number.MIN_SAFE_INTEGER;
  return [...groups, ...missing]
    .map((group) => partOf(group, source, finding))
    .sort(
      (a, b) =>
        ageOrder(a) - ageOrder(b) || (JSON.stringify(a.key) < JSON.stringify(b.key) ? -1 : 1),
    );
}

/** A load time in an unknown zone could be hours off, so lineage would look at another moment. */
function buildProblemIn(source: Source, finding: Finding): Diagnosis | null {
  return source.dependsOn.length > 0 ? zoneProblemOf(finding.lastLoadedAt, source, finding) : null;
}

/** The facts of a finding, whatever the clock says of them. */
function factsIn(parts: Part[], source: Source, finding: Finding, times: CheckTimes): Facts {
  function instant(value: unknown): number | null {
    const read = value == null ? null : readTimestamp(value, source.timeZone ?? "UTC", times.nowMs);
    return read && "asOfMs" in read ? read.asOfMs : null;
  }
  const { asOf: oldest, newestMs: newestRowMs } = parts.find(({ asOf }) => asOf) ?? {};
  const isLoadUnzoned = zoneProblemOf(finding.lastLoadedAt, source, finding) !== null;
  const lastLoadedAtMs = isLoadUnzoned ? null : instant(finding.lastLoadedAt);
  const load = isLoadUnzoned ? finding.lastLoadedAt : lastLoadedAtMs;
  const measuredAtMs = finding.measuredAt == null ? times.askedAtMs : instant(finding.measuredAt);
  const summaries = parts.map(({ key, asOf }) => ({ key, asOfMs: asOf?.asOfMs ?? null }));
  const newestMs = parts.map((part) => part.newestMs);
  return {
    asOfMs: oldest?.asOfMs ?? null,
    asOfDay: oldest?.asOfDay ?? null,
    lastLoadedAtMs,
    measuredAtMs: oldest ? measuredAtMs : null,
    futureMs: null,
    groups: finding.groups
      ? { count: parts.length, oldest: summaries.slice(0, NAMED_GROUPS) }
      : null,
    revision: fingerprint([summaries, newestMs, load, finding.revision]),
    ...(oldest && newestRowMs && newestRowMs > oldest.asOfMs && { newestRowMs }),
  };
}

/**
 * A time from the future is a wrong zone or a placeholder, and would look fresh once the clock has
 * caught up. So it stays a problem until it changes, unless it is the clock that was set back.
 */
function doubtFuture(
  facts: Facts,
  parts: Part[],
  previous: Reading | null,
  { nowMs, seenAtMs }: { nowMs: number; seenAtMs: number },
): Interpretation | null {
  const newestMs = parts.reduce((most, part) => Math.max(most, part.newestMs ?? most), -Infinity);
  const knownMs = parts.find((part) => part.newestMs === (previous?.futureMs ?? NaN))?.newestMs;
  const isAhead = newestMs - seenAtMs > MAX_DRIFT_MS;
  if (!isAhead && knownMs == null) return null;

  const problem = diagnose("future-timestamp");
  if (previous?.futureMs === null) {
    const wasAccepted = previous.asOfMs !== null && previous.revision === facts.revision;
    if (wasAccepted || nowMs < previous.checkedAtMs - SKEW_MS) return { ...facts, problem };
  }
  const futureMs = isAhead ? newestMs : (knownMs ?? null);
  // The true time is no later than the doubted one, so once that is past, it can still turn stale.
  if (nowMs - (facts.asOfMs ?? nowMs) > MAX_DRIFT_MS) return { ...facts, futureMs, problem };
  const { lastLoadedAtMs, revision } = facts;
  return { ...NO_FACTS, lastLoadedAtMs, revision, futureMs, problem };
}

/** A reload that empties a table for a moment must not clear the doubt about the rows it brings back. */
function keptDoubt(previous: Reading | null): Pick<Facts, "futureMs"> {
  return { futureMs: previous?.futureMs ?? null };
}

function keptFacts(previous: Facts): Facts {
  const { asOfMs, asOfDay, lastLoadedAtMs, measuredAtMs, futureMs, groups, revision } = previous;
  return { asOfMs, asOfDay, lastLoadedAtMs, measuredAtMs, futureMs, groups, revision };
}

/**
 * What a finding means. A check that fails keeps the last good facts, one that succeeds and finds
 * nothing keeps none, and facts that come with a problem count beside it.
 */
export function interpret(
  source: Source,
  previous: Reading | null,
  finding: Finding,
  times: CheckTimes,
): Interpretation {
  const { problem } = finding;
  if (problem && finding.asOf == null && !finding.groups) {
    const facts = isFailure(problem) && previous ? keptFacts(previous) : NO_FACTS;
    return { ...facts, ...keptDoubt(previous), problem };
  }
  const parts = partsOf(source, finding);
  const facts = factsIn(parts, source, finding, times);
  const { nowMs } = times;
  const seenAtMs =
    finding.measuredAt == null ? nowMs : Math.min(facts.measuredAtMs ?? nowMs, nowMs);
  const doubted = doubtFuture(facts, parts, previous, { nowMs, seenAtMs });
  if (doubted) return { ...doubted, problem: problem ?? doubted.problem };
  const own =
    parts.length === 0 ? diagnose("no-rows") : parts.find((part) => part.problem)?.problem;
  return {
    problem: problem ?? own ?? buildProblemIn(source, finding),
    ...facts,
    ...(lacksRows(own?.reason) && keptDoubt(previous)),
  };
}
