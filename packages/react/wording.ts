import {
  ageInWords,
  DAY_MS,
  formatInstant,
  HOUR_MS,
  MAX_DRIFT_MS,
  MINUTE_MS,
  unitsAgo,
} from "../core/shared.js";
import { ENGLISH, type Messages } from "./messages.js";
import type { Store } from "./store.js";
import type { Judged } from "./view.js";

const localeOf = (store: Store) => store.options.locale ?? "en-GB";

/** A message with its placeholder filled. For a problem, `value` is the server's own sentence. */
export function say(store: Store, key: keyof Messages, value = ""): string {
  const message = store.options.messages?.[key] ?? (ENGLISH as Messages)[key] ?? "{text}";
  // Not `replace`, which gives "$&" in a name a meaning.
  return typeof message === "function" ? message(value) : message.split(/{\w+}/).join(value);
}

function formatDate(store: Store, at: string | number, style?: Intl.DateTimeFormatOptions) {
  // Only the copy for the server has no `server`, and it cannot know the viewer's zone.
  const timeZone = store.options.timeZone ?? (store.server ? undefined : "UTC");
  return formatInstant(at, localeOf(store), { timeZone, ...style });
}

/** "4 minutes ago", or a day where the value is only a date. */
export function ageText(store: Store, { ageMs, source: { asOfDay } }: Judged): string | null {
  if (ageMs < -MAX_DRIFT_MS) return null;
  if (!asOfDay) return ageInWords(ageMs, localeOf(store));
  // `asOf` is midnight in the source's zone, so whole days since then are the same everywhere.
  const days = Math.floor((ageMs + HOUR_MS) / DAY_MS);
  // A clock change moves midnight by an hour, so that near it only the date is certain.
  if (days < 2 && (!days || ageMs > DAY_MS + HOUR_MS))
    return unitsAgo(days, "day", localeOf(store), "auto");
  return days < 180
    ? formatDate(store, asOfDay, { day: "numeric", month: "short", timeZone: "UTC" })
    : exactTime(store, asOfDay);
}

/** An instant with its zone, or a day. */
export function exactTime(store: Store, iso: string): string {
  return formatDate(
    store,
    iso,
    iso.includes("T")
      ? { dateStyle: "medium", timeStyle: "long" }
      : { dateStyle: "medium", timeZone: "UTC" },
  );
}

/** "06:00", with the day unless that is today, and with the zone where UTC is only assumed. */
export function clockTime(store: Store, iso: string): string {
  return formatDate(store, iso, {
    dateStyle: formatDate(store, iso) === formatDate(store, store.now()) ? undefined : "medium",
    timeStyle: store.server || store.options.timeZone ? "short" : "long",
  });
}

/** A limit is exact, so it takes the largest unit that needs no rounding. */
export function limitText(store: Store, limitMs: number, allowDays: boolean): string {
  const [unit, unitMs] =
    limitMs % MINUTE_MS
      ? ["second", 1000]
      : limitMs % HOUR_MS
        ? ["minute", MINUTE_MS]
        : limitMs % DAY_MS || !allowDays
          ? ["hour", HOUR_MS]
          : ["day", DAY_MS];
  return (limitMs / unitMs).toLocaleString(localeOf(store), {
    style: "unit",
    unit,
    unitDisplay: "long",
  });
}
