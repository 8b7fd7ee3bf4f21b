import type { SourceFreshness, Status } from "../core/shared.js";
import type { Words } from "./words.js";

/** What `data-status` says. */
export type DisplayState = Status | "loading" | "reference" | "first-load" | "paused";

/** One thing, said in three forms. */
export interface Phrase {
  text: string;
  /** For table cells and cards. */
  compactText: string;
  /** For print, where an age would soon be false. */
  exactText: string;
}

/** All that a closed badge shows, so that it is drawn again only when this changes. */
export interface Label extends Phrase {
  state: DisplayState;
}

export interface TimeTexts {
  ageText: string | null;
  /** The same as an exact time, with its zone. */
  asOfText: string | null;
}

/** How old a source's data is: "Updated 4 minutes ago". Its phrase is empty where it has no time. */
export interface Age extends Phrase, TimeTexts {}

export function mapPhrase(phrase: Phrase, change: (text: string) => string): Phrase {
  return {
    text: change(phrase.text),
    compactText: change(phrase.compactText),
    exactText: change(phrase.exactText),
  };
}

export const plainPhrase = (text: string): Phrase => ({ text, compactText: text, exactText: text });

export const joined = (...parts: unknown[]): string => parts.filter(Boolean).join(" · ");

/** The first limit of a source, as the length from the time that it is judged by. */
export function limitMsOf({ warnAt, syncedAt, asOf }: SourceFreshness): number {
  return Date.parse(warnAt ?? "") - Date.parse(syncedAt ?? asOf ?? "");
}

/** `source` has its status at `nowMs`. */
export function ageOf(source: SourceFreshness, words: Words, nowMs: number): Age {
  const { status, asOf, asOfDay, asOfMonth, syncedAt, lastSyncAt, failedAt } = source;
  const isFresh = status === "fresh";
  // Past `quietFor`, `syncedAt` is where the quiet time ran out, and no sync took place then.
  const isSynced = syncedAt && (isFresh || !lastSyncAt);
  const age = words.age(isSynced ? { asOf: syncedAt } : source, nowMs);
  if (!age) return { ...plainPhrase(""), ageText: null, asOfText: null };

  const asOfText = words.exactTime(isSynced ? syncedAt : (asOfMonth ?? asOfDay ?? asOf ?? ""));
  const ageText = words.exact ? asOfText : age;
  const form = isSynced ? "synced" : asOfMonth ? "month" : null;
  const exactText = words.sayUpdated(form ?? "updatedAt", asOfText);
  const text = words.exact ? exactText : words.sayUpdated(form ?? "updated", age);
  const texts = { text, compactText: text, exactText, ageText, asOfText };
  if (isSynced) return texts;
  if (isFresh) return { ...texts, compactText: ageText };
  if (words.exact) return texts;

  const length = words.lengthSince(asOf, nowMs);
  const isSyncing = nowMs - Date.parse(lastSyncAt ?? "") <= limitMsOf(source);
  if (isSyncing && !failedAt && !source.problem) {
    return { ...texts, ...plainPhrase(words.say("nothingSynced", length)), exactText };
  }
  // After "Stale", a bare "5 hours ago" would be read as the time when it went stale.
  return asOfDay || asOfMonth
    ? texts
    : { ...texts, compactText: words.sayUpdated("old", length, age) };
}

/** What a badge says of one source. `state` is that of the data, whatever newer data there is. */
export function phraseOf(
  { upstream, failedAt }: SourceFreshness,
  state: DisplayState,
  age: Age,
  { say, sayUpdated, exact }: Words,
): Phrase {
  const isLate = state === "warning" || state === "stale";
  // It may have been built a minute ago, which would seem to contradict its status.
  const heldUp = isLate && !exact && upstream && sayUpdated("heldUp", upstream.label, age.ageText);
  function withState(text: string) {
    if (isLate) return say(state, text);
    if (state === "unknown") return say(state);
    if (state === "first-load") return say("firstLoadLabel");
    return state === "paused" ? joined(say("pausedLabel"), text) : text;
  }
  return mapPhrase(heldUp ? { ...plainPhrase(heldUp), exactText: age.exactText } : age, (text) =>
    joined(withState(text), failedAt && say("syncFailed")),
  );
}
