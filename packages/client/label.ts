import type { Status } from "../core/shared.js";
import type { Words } from "./words.js";

/** What `data-status` says. */
export type DisplayState = Status | "loading" | "reference" | "first-load" | "paused";

/** All that a closed badge shows, so that it is drawn again only when this changes. */
export interface Label {
  state: DisplayState;
  isBehind: boolean;
  text: string;
  /** Without "Updated". */
  compactText: string;
  /** For print, where an age would soon be false. */
  exactText: string;
}

export interface TimeTexts {
  ageText: string | null;
  /** The newest record's exact time, with its zone. */
  asOfText: string | null;
}

/** "Updated 4 minutes ago", and the same with the exact time. Empty where there is no time. */
export function updatedTexts(words: Words, { ageText, asOfText }: TimeTexts): [string, string] {
  if (!ageText || !asOfText) return ["", ""];
  const exactText = words.say("updatedAt", asOfText);
  return [words.exact ? exactText : words.say("updated", ageText), exactText];
}

export function labelOf(
  words: Words,
  state: DisplayState,
  times: TimeTexts,
  isBehind: boolean,
): Label {
  const { say } = words;
  function withState(age: string) {
    if (state === "loading" || state === "unknown") return say(state);
    if (state === "warning" || state === "stale") return say(state, age);
    if (state === "first-load") return say("firstLoadLabel");
    return state === "paused" ? say("pausedLabel") + (age && ` · ${age}`) : age;
  }
  const phrase = (age: string) => (isBehind ? say("behind", withState(age)) : withState(age));
  const [text, exactText] = updatedTexts(words, times);
  return {
    state,
    isBehind,
    text: phrase(text),
    compactText: phrase(times.ageText ?? ""),
    exactText: phrase(exactText),
  };
}
