import {
  ageInWords,
  ageUnit,
  DAY_MS,
  exactUnit,
  formatInstant,
  formatUnits,
  HOUR_MS,
  MAX_DRIFT_MS,
  unitsAgo,
  type Problem,
  type SourceFreshness,
} from "../core/shared.js";
import { ENGLISH, type Message } from "./messages.js";
import { attempt, type ClientSettings } from "./settings.js";

/** A message with its value filled in. A number picks the plural form. */
export type Say<Key extends string> = (key: Key, value?: string | number) => string;

/** An instant, which may stand for a day or a month. */
type Time = Pick<SourceFreshness, "asOf"> & Partial<Pick<SourceFreshness, "asOfDay" | "asOfMonth">>;

/** How many names or lines are shown of a long list. */
export const LISTED = 3;

/** Everything that depends on the reader's language and zone. */
export interface Words {
  locale: string;
  /** Undefined for the viewer's. */
  timeZone: string | undefined;
  /** Exact times are written in place of ages. */
  exact: boolean | undefined;
  say: Say<keyof typeof ENGLISH>;
  /** `say` for a component that brings its own messages. */
  sayFrom: <Key extends string>(english: Record<Key, Message>) => Say<Key>;
  /** A form of `updated`. Where the app gave its own `updated` and not this form, that, of `age`. */
  sayUpdated: (key: keyof typeof ENGLISH, value: string, age?: string | null) => string;
  /** The message for a problem's reason, or else its own sentence. */
  explain: (problem: Problem) => string;
  /** "4 minutes ago", "3 Jun" or "June 2026". Null for no time, or a future one. */
  age: (time: Time, nowMs: number) => string | null;
  /** "5 hours", in the unit of an age. */
  lengthSince: (at: string | null, nowMs: number) => string;
  formatTime: (at: string | number, style?: Intl.DateTimeFormatOptions) => string;
  /** An instant to the second with its zone, a day or a month. */
  exactTime: (at: string) => string;
  /** "06:00 UTC", with the day unless that is today. */
  clockTime: (at: string | number, nowMs: number) => string;
  /** In the largest unit that needs no rounding. */
  duration: (durationMs: number, allowDays?: boolean) => string;
  /** The first few names and "11 more", which never stands for only one. */
  firstOf: (names: string[]) => string[];
  list: (names: string[]) => string;
}

export type WordSettings = Pick<ClientSettings, "locale" | "timeZone" | "messages" | "exact">;

/** `assumedZone` is for a server, which cannot know the viewer's. */
export function createWords(settings: WordSettings, assumedZone?: string): Words {
  const { locale, exact, messages, timeZone = assumedZone } = settings;

  function fill(message: Message, value: string | number): string {
    if (typeof message === "function") return String(message(String(value)));
    const text =
      typeof message === "string"
        ? message
        : (message[new Intl.PluralRules(locale).select(Number(value))] ?? message.other);
    // Not `replace`, which gives "$&" in a name a meaning.
    return text.split(/{\w+}/).join(value.toLocaleString(locale));
  }
  // A message that cannot be used must not take the page down.
  function translate(key: string, english: Message, value: string | number = "") {
    const message = messages?.[key];
    return (message == null ? null : attempt(() => fill(message, value))) ?? fill(english, value);
  }
  const sayFrom: Words["sayFrom"] = (english) => (key, value) =>
    translate(key, english[key], value);
  const say = sayFrom(ENGLISH);

  const formatTime: Words["formatTime"] = (at, style) =>
    formatInstant(at, locale, { timeZone, ...style });
  const exactTime: Words["exactTime"] = (at) => {
    if (/^\d{4}-\d\d$/.test(at))
      return formatTime(at, { month: "long", year: "numeric", timeZone: "UTC" });
    if (/^\d{4}-\d\d-\d\d$/.test(at))
      return formatTime(at, { dateStyle: "medium", timeZone: "UTC" });
    return formatTime(at, { dateStyle: "medium", timeStyle: "long" });
  };

  return {
    locale,
    timeZone,
    exact,
    say,
    sayFrom,
    sayUpdated: (key, value, age) =>
      messages?.updated && !messages[key] ? say("updated", age ?? value) : say(key, value),
    explain: ({ reason, meaning }) => translate(reason, "{text}", meaning ?? ""),
    formatTime,
    exactTime,
    age({ asOf, asOfDay, asOfMonth }, nowMs) {
      const ageMs = nowMs - Date.parse(asOf ?? "");
      if (!(ageMs >= -MAX_DRIFT_MS)) return null;
      if (asOfMonth) return exactTime(asOfMonth);
      if (!asOfDay) return ageInWords(ageMs, locale);
      // `asOf` is midnight in the source's zone, so whole days since then are the same everywhere.
      const days = Math.floor((ageMs + HOUR_MS) / DAY_MS);
      // A clock change moves midnight by an hour, so that near it only the date is certain.
      if (days < 2 && (!days || ageMs > DAY_MS + HOUR_MS)) {
        return unitsAgo(days, "day", locale, "auto");
      }
      return days < 180
        ? formatTime(asOfDay, { day: "numeric", month: "short", timeZone: "UTC" })
        : exactTime(asOfDay);
    },
    lengthSince(at, nowMs) {
      const lengthMs = nowMs - Date.parse(at ?? "");
      const [unit, unitMs] = ageUnit(lengthMs);
      return formatUnits(Math.max(1, Math.floor(lengthMs / unitMs)), unit, locale);
    },
    clockTime: (at, nowMs) =>
      formatTime(at, {
        ...((exact || formatTime(at) !== formatTime(nowMs)) && {
          day: "numeric",
          month: "short",
          year: "numeric",
        }),
        hour: "2-digit",
        minute: "2-digit",
        timeZoneName: "short",
      }),
    duration(durationMs, allowDays = true) {
      const [unit, unitMs] = exactUnit(durationMs, allowDays);
      return formatUnits(durationMs / unitMs, unit, locale);
    },
    firstOf: (names) =>
      names.length > LISTED + 1
        ? [...names.slice(0, LISTED), say("more", names.length - LISTED)]
        : names,
    list: (names) => new Intl.ListFormat(locale).format(names),
  };
}
