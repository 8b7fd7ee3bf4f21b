import { worstFirst, type SourceFreshness, type Status } from "../core/shared.js";
import {
  mapPhrase,
  plainPhrase,
  type DisplayState,
  type Label,
  type Phrase,
  type TimeTexts,
} from "./label.js";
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

/** What a badge says of some sources. It names `lead`, unless its words hold for all. */
function phraseOfAll(lead: SourceVerdict, verdicts: SourceVerdict[], words: Words): Phrase {
  const { label, state, age, source } = lead;
  const others = verdicts.filter((verdict) => verdict !== lead);
  if (state === "fresh" && !source.failedAt) {
    // The oldest may be a daily load, whose age would make a healthy page look old.
    const text = words.sayUpdated("upToDate", "", age.ageText);
    const isOneAge = words.exact || !others.some((other) => other.hasSla);
    return isOneAge ? label : { ...label, text, compactText: text };
  }
  const holdsForAll =
    state === "reference" || others.every((other) => other.label.text === label.text);
  return holdsForAll ? label : mapPhrase(label, (text) => `${source.label}: ${text}`);
}

/** With no verdicts, a summary is unknown for `reason`, and is loading if there is none. */
export function summaryOf(given: SourceVerdict[], words: Words, reason?: string): Summary {
  const verdicts = [...given].sort(worstFirst);
  const [first] = verdicts;
  const behind = verdicts.find((verdict) => verdict.isBehind);
  const failed = verdicts.find((verdict) => verdict.hasSla && verdict.source.failedAt);
  const cause = verdicts.find(
    ({ id, state }) => id === first?.source.upstream?.id && state === first.state,
  );
  const lead = (first?.status === "fresh" ? (behind ?? failed) : cause) ?? first;
  const state = lead?.state ?? (reason === undefined ? "loading" : "unknown");
  const phrase = lead
    ? phraseOfAll(lead, verdicts, words)
    : plainPhrase(words.say(state as "loading" | "unknown"));
  const withBehind = (text: string) =>
    behind && !lead?.isBehind ? words.say(behind.behindKey, text) : text;
  return {
    status: first?.hasSla ? first.status : "unknown",
    state,
    asOf: first?.source.asOf ?? null,
    ageText: first?.age.ageText ?? null,
    asOfText: first?.age.asOfText ?? null,
    worst: first?.hasSla ? first.id : null,
    isLoading: state === "loading",
    isBehind: Boolean(behind),
    label: { ...mapPhrase(phrase, withBehind), state },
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
