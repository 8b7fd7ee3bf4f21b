import { worstFirst, type SourceFreshness, type Status } from "../core/shared.js";
import { labelOf, type DisplayState, type Label, type TimeTexts } from "./label.js";
import type { SourceVerdict } from "./verdict.js";
import type { Words } from "./words.js";

/** The roll-up of one scope at one moment. It is plain data. */
export interface Summary extends TimeTexts {
  status: Status;
  state: DisplayState;
  asOf: string | null;
  worst: string | null;
  isLoading: boolean;
  isBehind: boolean;
  label: Label;
  /** In the order asked for. */
  sources: SourceFreshness[];
  /** Worst first, with sources that have no SLA last. */
  verdicts: SourceVerdict[];
  /** Why a scope with no sources is unknown. */
  reason: string | null;
}

/** With no verdicts, a summary is unknown for `reason`, and is loading if there is none. */
export function summaryOf(given: SourceVerdict[], words: Words, reason?: string): Summary {
  const verdicts = [...given].sort(worstFirst);
  const [first] = verdicts;
  const state = first?.state ?? (reason === undefined ? "loading" : "unknown");
  const isBehind = verdicts.some((verdict) => verdict.isBehind);
  const times = { ageText: first?.ageText ?? null, asOfText: first?.asOfText ?? null };
  return {
    status: first?.hasSla ? first.status : "unknown",
    state,
    asOf: first?.source.asOf ?? null,
    ...times,
    worst: first?.hasSla ? first.id : null,
    isLoading: state === "loading",
    isBehind,
    label: first?.isBehind === isBehind ? first.label : labelOf(words, state, times, isBehind),
    sources: given.map((verdict) => verdict.source),
    verdicts,
    reason: first ? null : (reason ?? null),
  };
}

/** The worst source with an SLA that differs in some way from before. A new one was fresh. */
export function changedSince(
  before: Summary,
  summary: Summary,
  differs: (verdict: SourceVerdict, was: SourceVerdict) => boolean,
): SourceVerdict | undefined {
  const earlier = new Map(before.verdicts.map((verdict) => [verdict.id, verdict]));
  return summary.verdicts.find(
    (verdict) =>
      verdict.hasSla &&
      differs(verdict, earlier.get(verdict.id) ?? { ...verdict, status: "fresh", state: "fresh" }),
  );
}

/** Whether there is something to say that a reader who dismissed `before` has not seen. */
export function hasNews(before: Summary, summary: Summary): boolean {
  const notices = new Set(before.sources.map(({ notice }) => notice?.text));
  const isWorse = (verdict: SourceVerdict, was: SourceVerdict) =>
    worstFirst(verdict, { ...was, hasSla: true, asOfMs: verdict.asOfMs }) < 0;
  return (
    changedSince(before, summary, isWorse) !== undefined ||
    summary.sources.some(({ notice }) => notice && !notices.has(notice.text))
  );
}
