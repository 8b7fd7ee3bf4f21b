import { DAY_MS, formatInstant, HOUR_MS, MINUTE_MS } from "../../core/shared.js";

function stepFor(lengthMs: number, most: number): number {
  const stepsMs = [
    ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * MINUTE_MS),
    ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR_MS),
    ...[1, 2, 7, 14, 30, 90, 365].map((days) => days * DAY_MS),
  ];
  return (
    stepsMs.find((stepMs) => lengthMs / stepMs <= most) ??
    Math.ceil(lengthMs / most / DAY_MS) * DAY_MS
  );
}

/** Round ages above zero, up to `topMs`. */
export function ageTicks(topMs: number): number[] {
  const stepMs = stepFor(topMs, 5.5);
  return Array.from({ length: Math.floor(topMs / stepMs) }, (_, at) => (at + 1) * stepMs);
}

/** How far into its day a moment is, on a zone's clocks. */
function sinceMidnightMs(atMs: number, timeZone: string | undefined): number {
  const [hours = 0, minutes = 0] = formatInstant(atMs, "en-GB", { timeZone, timeStyle: "short" })
    .split(":")
    .map(Number);
  return hours * HOUR_MS + minutes * MINUTE_MS + (atMs % MINUTE_MS);
}

/** Moments that are round on a zone's clocks, and how to write them. */
export function timeTicks(
  fromMs: number,
  toMs: number,
  timeZone: string | undefined,
): { ticksMs: number[]; style: Intl.DateTimeFormatOptions } {
  const stepMs = stepFor(toMs - fromMs, 8.5);
  const lastMs = toMs - (sinceMidnightMs(toMs, timeZone) % stepMs);
  const length = Math.floor((lastMs - fromMs) / stepMs) + 1;
  const ticksMs = Array.from({ length }, (_, at) => lastMs - (length - 1 - at) * stepMs);
  if (stepMs < DAY_MS) return { ticksMs, style: { timeStyle: "short" } };
  return {
    // A clock change moves midnight by an hour, which would name the day before.
    ticksMs: ticksMs.map((atMs) => {
      const pastMs = sinceMidnightMs(atMs, timeZone);
      return pastMs > DAY_MS / 2 ? atMs + DAY_MS - pastMs : atMs;
    }),
    style: { day: "numeric", month: "short" },
  };
}
