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
import { ageOf, mapPhrase, phraseOf, type Age, type DisplayState, type Label } from "./label.js";
import type { ParsedReading } from "./reading.js";
import type { Words } from "./words.js";

/** A source at one moment, in the reader's words. It is plain data, and holds no running time. */
export interface SourceVerdict extends Verdict {
  /** With its status now, and its notice only while that holds. */
  source: SourceFreshness;
  /** The reading that the page's data came with. Null if that data could not be loaded. */
  onPage: SourceFreshness | null;
  state: DisplayState;
  /** The page's data has changed, and is overdue or could not be loaded again. */
  isBehind: boolean;
  /** The message that says so, where it is behind. */
  behindKey: "behind" | "reloadFailed";
  /** The page's data has changed, overdue or not. */
  isOutdated: boolean;
  age: Age;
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
  /** Newer data exists, and loading it failed or brought nothing. */
  hasFailed?: boolean;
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

function stateOf({ status, hasSla, problem }: SourceFreshness): DisplayState {
  if (status === "fresh" && !hasSla) return "reference";
  return status === "unknown" && isCalm(problem) ? (problem?.reason as DisplayState) : status;
}

export function verdictAt(shown: Shown, words: Words, nowMs: number): SourceVerdict {
  const { reading, onPage, isBehind = false, isOutdated = false, hasFailed } = shown;
  const { asOfMs, hasSla } = reading;
  const status = judge(reading, nowMs);
  const source = { ...reading.source, status };
  const age = ageOf(source, words, nowMs);
  source.problem ??= status === "unknown" ? unnamedProblem(reading, !!age.text) : null;
  source.notice &&= currentNotice(source.notice, nowMs);
  const { id, problem } = source;

  const causes = problem ? [onPage ? words.explain(problem) : words.say("notLoaded")] : [];
  // With newer data waiting, what held the page's data up may well be over.
  if (status !== "fresh" && !isBehind) causes.push(...causesOf(source, words, nowMs));

  const ownState = stateOf(source);
  // Data that could not be loaded again is within its limit, and yet earns no green tick.
  const state = isBehind && status === "fresh" ? "warning" : ownState;
  const behindKey = hasFailed ? "reloadFailed" : "behind";
  const phrase = mapPhrase(phraseOf(source, ownState, age, words), (text) =>
    isBehind ? words.say(behindKey, text) : text,
  );
  return {
    id,
    status,
    hasSla,
    asOfMs,
    isCalm: status === "unknown" && isCalm(problem),
    source,
    onPage,
    state,
    isBehind,
    behindKey,
    isOutdated,
    age,
    label: { ...phrase, state },
    limitText: status !== "fresh" && age.text ? limitOf(source, words) : null,
    causes,
  };
}
