import { isCalm, isWorse, judge, lacksRows, type Problem } from "../core/shared.js";
import { ENGLISH } from "./messages.js";
import { blankSource, hasChanged, readingOf, type ParsedReading } from "./reading.js";
import type { ClientSettings } from "./settings.js";
import { FAILURES_OF_AN_OUTAGE, type State } from "./state.js";
import type { Shown } from "./verdict.js";

export const UNREACHABLE: Problem = {
  reason: "unreachable",
  meaning: "The server could not be reached.",
};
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

export function isDown({ failures, latest }: State): boolean {
  return failures >= (latest ? FAILURES_OF_AN_OUTAGE : 1);
}

/**
 * A badge speaks of the data that is on the page. So it shows the oldest of the latest reading
 * and those that the page's data came with. With a `tie`, only that tie's queries are the data.
 */
export function shownOf(
  state: State,
  { snapshot, onNewData }: ClientSettings,
  id: string,
  nowMs: number,
  tie?: string,
): Shown {
  const outage = isDown(state) ? UNREACHABLE : null;
  const latest = state.latest?.get(id);
  if (!latest) {
    const source = blankSource(id, outage ?? NOT_CONFIGURED);
    return { reading: readingOf(source), onPage: source };
  }

  const tagged = state.queries.get(id) ?? [];
  const tied = tagged.filter(({ ties }) => tie && ties.includes(tie));
  const queries = tied.length ? tied : tagged;
  const parts: { reading: ParsedReading; hasFailed?: boolean }[] = [...queries];
  if (!queries.length || (onNewData && !tied.length)) {
    parts.push({ reading: state.onPage.get(id) ?? latest, hasFailed: state.hasReloadFailed });
  }
  const outdated = parts
    .filter(({ reading }) => hasChanged(reading, latest))
    .sort((a, b) => (a.reading.asOfMs ?? 0) - (b.reading.asOfMs ?? 0));
  const held = outdated[0]?.reading;

  let reading = latest;
  let isBehind = outdated.some(({ hasFailed }) => hasFailed);
  if (held) {
    const isOverdue = hasLastingProblem(held) || nowMs > (held.warnAtMs ?? Infinity);
    // Where rows were deleted, the latest reading is the older one, and the page's must not flatter.
    const isOlder =
      (held.asOfMs ?? 0) <= (latest.asOfMs ?? 0) &&
      !(!latest.hasProblem && isWorse(judge(latest, nowMs), judge(held, nowMs)));
    isBehind ||= isOverdue && isOlder;
    // With nothing but a first answer to go by, the page is not known to hold any data.
    if (isOlder && (isOverdue || snapshot || onNewData || queries.length)) reading = held;
  }

  const isMissing = queries.some((query) => query.isMissing);
  const { label, owner, measuredAt, notice } = latest.source;
  // Whether checks work is a fact of today, whichever reading is shown.
  const problem = isMissing ? NOT_LOADED : (outage ?? latest.source.problem);
  if (reading !== latest || problem !== latest.source.problem) {
    reading = readingOf({
      ...reading.source,
      label,
      owner,
      measuredAt,
      notice,
      problem: problem ?? (hasLastingProblem(reading) ? reading.source.problem : null),
    });
  }
  return {
    reading,
    onPage: isMissing ? null : (held ?? latest).source,
    isBehind: isBehind && !isMissing,
    isOutdated: Boolean(held),
    hasFailed: outdated.some(({ hasFailed }) => hasFailed),
  };
}
