import {
  ageInWords,
  DAY_MS,
  exactUnit,
  formatInstant,
  formatUnits,
  HOUR_MS,
  MAX_DRIFT_MS,
  unitsAgo,
  type Problem,
} from "../core/shared.js";
import { ENGLISH, type Message } from "./messages.js";
import type { ParsedReading } from "./reading.js";
import { attempt, type ClientSettings } from "./settings.js";

/** A message with its value filled in. A number picks the plural form. */
export type Say<Key extends string> = (key: Key, value?: string | number) => string;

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
  /** The message for a problem's reason, or else its own sentence. */
  explain: (problem: Problem) => string;
  /** "4 minutes ago", or a day where the value is only a date. Null for no time, or a future one. */
  age: (reading: ParsedReading, nowMs: number) => string | null;
  formatTime: (at: string | number, style?: Intl.DateTimeFormatOptions) => string;
  /** An instant with its zone, or a day. */
  exactTime: (at: string | number) => string;
  /** "06:00", with the day unless that is today, and with the zone where UTC is only assumed. */
  clockTime: (at: string | number, nowMs: number) => string;
  /** In the largest unit that needs no rounding. */
  duration: (durationMs: number, allowDays?: boolean) => string;
  list: (names: string[]) => string;
}

export type WordSettings = Pick<ClientSettings, "locale" | "timeZone" | "messages" | "exact">;

/** `assumedZone` is for a server, which cannot know the viewer's. */
export function createWords(settings: WordSettings, assumedZone?: string): Words {
  const { locale, exact, timeZone = assumedZone } = settings;
  const messages: WordSettings["messages"] = {
    updatedAt: settings.messages?.updated,
    ...settings.messages,
  };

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

  const formatTime: Words["formatTime"] = (at, style) =>
    formatInstant(at, locale, { timeZone, ...style });
  const exactTime: Words["exactTime"] = (at) =>
    formatTime(
      at,
      /^\d{4}-\d\d-\d\d$/.test(String(at))
        ? { dateStyle: "medium", timeZone: "UTC" }
        : { dateStyle: "medium", timeStyle: "long" },
    );

  return {
    locale,
    timeZone,
    exact,
    say: sayFrom(ENGLISH),
    sayFrom,
    explain: ({ reason, meaning }) => translate(reason, "{text}", meaning ?? ""),
    formatTime,
    exactTime,
    age({ asOfMs, source: { asOfDay } }, nowMs) {
      const ageMs = nowMs - (asOfMs ?? Infinity);
      if (ageMs < -MAX_DRIFT_MS) return null;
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
    clockTime: (at, nowMs) =>
      formatTime(at, {
        dateStyle: !exact && formatTime(at) === formatTime(nowMs) ? undefined : "medium",
        timeStyle: exact || timeZone !== settings.timeZone ? "long" : "short",
      }),
    duration(durationMs, allowDays = true) {
      const [unit, unitMs] = exactUnit(durationMs, allowDays);
      return formatUnits(durationMs / unitMs, unit, locale);
    },
    list: (names) => new Intl.ListFormat(locale).format(names),
  };
}
