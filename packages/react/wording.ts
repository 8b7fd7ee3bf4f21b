import { formatAge } from "../core/age.js";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../core/duration.js";
import type { Problem } from "../core/snapshot.js";
import { ENGLISH, type Messages } from "./messages.js";
import type { Reading } from "./reading.js";

export interface WordingOptions {
  /** The language of ages and dates, as a BCP 47 tag. Default: `"en-GB"`, for "3 Jun, 14:05". */
  locale?: string;
  /** Replacements for any string, problems included. */
  messages?: Messages;
  /** The IANA zone of exact times. Default: the viewer's, and UTC in server-rendered HTML. */
  timeZone?: string;
}

export interface Wording {
  say: (key: keyof typeof ENGLISH, value?: string) => string;
  explain: (problem: Problem) => string;
  /** "4 minutes ago", or a day where the value is only a date. */
  age: (reading: Reading, nowMs: number) => string | null;
  /** With the year and the zone. */
  exactTime: (iso: string) => string;
  /** "06:00", with the day unless that is today. */
  clockTime: (iso: string, nowMs: number) => string;
  duration: (durationMs: number, inDays: boolean) => string;
}

/** Turns facts into text. `assumedZone` stands in while the viewer's zone cannot be known. */
export function createWording(
  { locale = "en-GB", messages, timeZone }: WordingOptions,
  assumedZone?: string,
): Wording {
  const formatters: Record<string, Intl.DateTimeFormat> = {};
  const date = (at: string | number, options: Intl.DateTimeFormatOptions) =>
    (formatters[JSON.stringify(options)] ??= new Intl.DateTimeFormat(locale, {
      timeZone: timeZone ?? assumedZone,
      ...options,
    })).format(new Date(at));
  const DAY = { day: "numeric", month: "short" } as const;
  const TIME = { hour: "2-digit", minute: "2-digit" } as const;
  let days: Intl.RelativeTimeFormat | undefined;

  // A function as the replacement, so that "$&" in a name stays text.
  const fill = (message: NonNullable<Messages["updated"]>, value = "") =>
    typeof message === "string" ? message.replace(/{\w+}/, () => value) : message(value);

  return {
    say: (key, value) => fill(messages?.[key] ?? ENGLISH[key], value),
    explain: ({ reason, meaning }) => fill(messages?.[reason] ?? meaning, meaning),
    age({ asOfMs, source: { asOfDay } }, nowMs) {
      if (asOfMs === null) return null;
      const ageMs = Math.max(0, nowMs - asOfMs);
      if (!asOfDay) return formatAge(ageMs, locale);
      // `asOf` is midnight in the source's zone, so whole days since then are the same everywhere.
      const ageDays = Math.floor(ageMs / DAY_MS);
      days ??= new Intl.RelativeTimeFormat(locale, { numeric: "auto" });
      return ageDays < 2
        ? days.format(-ageDays, "day")
        : date(asOfDay, { ...DAY, timeZone: "UTC", year: ageDays > 180 ? "numeric" : undefined });
    },
    exactTime: (iso) =>
      date(iso, {
        ...DAY,
        year: "numeric",
        ...(iso.includes("T") ? { ...TIME, timeZoneName: "short" } : { timeZone: "UTC" }),
      }),
    clockTime: (iso, nowMs) =>
      date(iso, {
        ...(date(iso, {}) !== date(nowMs, {}) && DAY),
        ...TIME,
        timeZoneName: assumedZone && !timeZone ? "short" : undefined,
      }),
    duration(durationMs, inDays) {
      // A limit is exact, so it takes the largest unit that needs no rounding.
      const [unit, unitMs] = (
        [
          ["day", inDays ? DAY_MS : NaN],
          ["hour", HOUR_MS],
          ["minute", MINUTE_MS],
        ] as const
      ).find(([, size]) => durationMs % size === 0) ?? ["second", 1000];
      return (durationMs / unitMs).toLocaleString(locale, {
        style: "unit",
        unit,
        unitDisplay: "long",
      });
    },
  };
}
