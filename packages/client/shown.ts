import { isCalm, isWorse, judge, lacksRows, type Problem } from "../core/shared.js";
import { isWanting, type Held } from "./holding.js";
import { ENGLISH } from "./messages.js";
import { blankSource, hasChanged, readingOf, type ParsedReading } from "./reading.js";
import { isAssumed } from "./state.js";
import type { Shown } from "./verdict.js";

const NOT_CONFIGURED: Problem = {
  reason: "not-configured",
  meaning: "No source of this name is known.",
};
const NOT_LOADED: Problem = { reason: "query-failed", meaning: ENGLISH.notLoaded };

/** Whether a reading's problem is of the data that came with it, and so outlasts later checks. */
function hasLastingProblem({ asOfMs, source: { problem } }: ParsedReading): boolean {
  const reason = problem?.reason;
  return asOfMs === null || lacksRows(reason) || isCalm(problem) || reason === "upstream-unknown";
}

function hasLaterSync(reading: ParsedReading, than: ParsedReading): boolean {
  return reading.answeredMs > than.answeredMs && (reading.asOfMs ?? 0) > (than.asOfMs ?? Infinity);
}

function oldestOf(readings: (ParsedReading | undefined)[]): ParsedReading | undefined {
  return readings.sort((a, b) => (a?.asOfMs ?? 0) - (b?.asOfMs ?? 0))[0];
}

/**
 * A badge speaks of the oldest data that is on the page. Data that the last answer is of, is judged
 * by that answer. `outage` is set while the server cannot be reached.
 */
export function shownOf(
  id: string,
  helds: Held[],
  answer: ParsedReading | undefined,
  outage: Problem | null,
  nowMs: number,
): Shown {
  const own = helds.flatMap(({ reading }) => reading ?? []);
  const last = answer ?? oldestOf(own);
  if (!last) {
    const source = blankSource(id, outage ?? (helds.length ? NOT_LOADED : NOT_CONFIGURED));
    return { reading: readingOf(source), onPage: source };
  }

  const outdated = answer ? helds.filter((held) => held.reading && isWanting(held, answer)) : [];
  const held = oldestOf(outdated.map(({ reading }) => reading));
  // Data may have come with a later check than the last poll's.
  const current = held
    ? last
    : (oldestOf(
        own.map((one) => (hasChanged(one, last) || hasLaterSync(one, last) ? one : last)),
      ) ?? last);

  let reading = current;
  const hasFailed = outdated.some((one) => one.hasFailed);
  let isBehind = hasFailed;
  if (held) {
    const isOverdue = hasLastingProblem(held) || nowMs > (held.warnAtMs ?? Infinity);
    // Where rows were deleted, the latest reading is the older one, and the page's must not flatter.
    const isOlder =
      (held.asOfMs ?? 0) <= (last.asOfMs ?? 0) &&
      !(!last.hasProblem && isWorse(judge(last, nowMs), judge(held, nowMs)));
    isBehind ||= isOverdue && isOlder;
    // With nothing but a first answer to go by, the page is not known to hold any data.
    const isKnown = outdated.some(({ part }) => !part || !isAssumed(part));
    if (isOlder && (isOverdue || isKnown)) reading = held;
  }

  // Whether checks and runs work is a fact of today, whichever reading is shown.
  const newest = current.answeredMs > last.answeredMs ? current : last;
  const { label, owner, measuredAt, notice, failedAt } = newest.source;
  const isMissing = own.length < helds.length;
  const flawed = own.find((one) => hasLastingProblem(one) && (!answer || hasChanged(one, answer)));
  const problem = isMissing
    ? NOT_LOADED
    : (outage ?? newest.source.problem ?? flawed?.source.problem ?? null);
  if (reading !== newest || problem !== newest.source.problem) {
    reading = readingOf({
      ...reading.source,
      label,
      owner,
      measuredAt,
      notice,
      failedAt,
      problem,
    });
  }
  return {
    reading,
    onPage: isMissing ? null : (held ?? current).source,
    isBehind: isBehind && !isMissing,
    isOutdated: Boolean(held),
    hasFailed: hasFailed && !isMissing,
  };
}
