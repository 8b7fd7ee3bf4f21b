import {
  isCalm,
  isSafeLink,
  judge,
  type Notice,
  type Problem,
  type SourceFreshness,
  type Verdict,
} from "../core/shared.js";
import { causesOf, limitOf } from "./causes.js";
import { labelOf, type DisplayState, type Label, type TimeTexts } from "./label.js";
import type { ParsedReading } from "./reading.js";
import type { Words } from "./words.js";

/** A source at one moment, in the reader's words. It is plain data, and holds no running time. */
export interface SourceVerdict extends Verdict, TimeTexts {
  /** With its status now, and its notice only while that holds. */
  source: SourceFreshness;
  /** The reading that the page's data came with. Null if that data could not be loaded. */
  onPage: SourceFreshness | null;
  state: DisplayState;
  /** The page's data has changed, and is overdue or could not be loaded again. */
  isBehind: boolean;
  /** The page's data has changed, overdue or not. */
  isOutdated: boolean;
  label: Label;
  /** Only where the source is not fresh. */
  limitText: string | null;
  /** Sentences: its problem, its late groups, its upstream source or the load that is missing. */
  causes: string[];
}

/** What to show of a source, once the latest reading is weighed against the page's own. */
export interface Shown {
  reading: ParsedReading;
  onPage: SourceFreshness | null;
  isBehind?: boolean;
  isOutdated?: boolean;
}

function currentNotice(notice: Notice, nowMs: number): Notice | null {
  if (nowMs >= Date.parse(notice.until ?? "")) return null;
  return { ...notice, url: isSafeLink(notice.url ?? "") ? notice.url : null };
}

/** Why a source is unknown although the server named no problem. */
function unnamedProblem({ asOfMs }: ParsedReading, hasAge: boolean): Problem {
  if (hasAge) return { reason: "not-configured", meaning: "No limit is set for this data." };
  return asOfMs === null
    ? { reason: "unreadable-timestamp", meaning: "No usable time was found." }
    : { reason: "future-timestamp", meaning: "The newest record is dated in the future." };
}

export function verdictAt(shown: Shown, words: Words, nowMs: number): SourceVerdict {
  const { reading, onPage, isBehind = false, isOutdated = false } = shown;
  const { asOfMs, hasSla, source } = reading;
  const status = judge(reading, nowMs);
  const age = words.age(reading, nowMs);
  const asOfText = age && words.exactTime(source.asOfDay ?? source.asOf ?? "");
  const times = { ageText: words.exact ? asOfText : age, asOfText };
  const problem = source.problem ?? (status === "unknown" ? unnamedProblem(reading, !!age) : null);
  const calm = status === "unknown" && isCalm(problem);

  let state: DisplayState = status;
  if (calm) state = problem?.reason === "paused" ? "paused" : "first-load";
  if (status === "fresh" && !hasSla) state = "reference";

  const causes = problem ? [onPage ? words.explain(problem) : words.say("notLoaded")] : [];
  // With newer data waiting, what held the page's data up may well be over.
  if (status !== "fresh" && !isBehind)
    causes.push(...causesOf({ ...source, problem }, words, nowMs));

  return {
    id: source.id,
    status,
    hasSla,
    asOfMs,
    isCalm: calm,
    source: {
      ...source,
      status,
      problem,
      ...(source.notice && { notice: currentNotice(source.notice, nowMs) }),
    },
    onPage,
    state,
    isBehind,
    isOutdated,
    ...times,
    label: labelOf(words, state, times, isBehind),
    limitText: status !== "fresh" && age ? limitOf(reading, words) : null,
    causes,
  };
}
