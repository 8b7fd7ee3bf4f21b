import type { FreshnessSnapshot, Status } from "../../core/shared.js";
import { dayText, timeText } from "../../monitor/time-text.js";
import { widthOf } from "../terminal/text.js";
import { escapeMarkup } from "./markup.js";

const LOOKS: Record<Status | "reference", [word: string, fill: string]> = {
  fresh: ["fresh", "#15803d"],
  warning: ["late", "#b45309"],
  stale: ["stale", "#dc2626"],
  unknown: ["unknown", "#6b7280"],
  reference: ["no limit", "#6b7280"],
};

const MAX_LABEL_LENGTH = 40;
const PADDING = 8;

/** An estimate at 11 px. `textLength` then makes the text fit it, whichever font draws it. */
function pixelsOf(text: string): number {
  const narrow = text.match(/[ijlrtf.,:·'! I]/g)?.length ?? 0;
  const broad = text.match(/[mwA-HK-Z]/g)?.length ?? 0;
  return Math.round(widthOf(text) * 6.9 - narrow * 3 + broad * 1.6);
}

function describeTimes({ now, worst, sources }: FreshnessSnapshot, timeZone: string): string {
  const day = (iso: string): string => dayText(iso, timeZone);
  const time = (iso: string): string => timeText(iso, timeZone);

  const { asOf, asOfDay } = sources.find(({ id }) => id === worst) ?? sources[0] ?? {};
  if (!asOf) return `checked ${day(now)} ${time(now)}`;
  const from = asOfDay ? dayText(asOfDay, "UTC") : `${day(asOf)} ${time(asOf)}`;
  const isSameDay = !asOfDay && day(asOf) === day(now);
  return `data from ${from} · checked ${isSameDay ? "" : `${day(now)} `}${time(now)}`;
}

/** Images get cached, so it never says "ago": it gives the data's time and the verdict's. */
export function badgeSvg(name: string, snapshot: FreshnessSnapshot, timeZone: string): string {
  const { sources, status } = snapshot;
  const isReference = sources.length > 0 && sources.every((one) => !one.hasSla && !one.problem);
  const [word, fill] = LOOKS[isReference ? "reference" : status];
  const label = name.length > MAX_LABEL_LENGTH ? `${name.slice(0, MAX_LABEL_LENGTH)}…` : name;
  const times = describeTimes(snapshot, timeZone);

  let width = 0;
  const parts = [
    [label, "#374151", "#fff"],
    [word, fill, "#fff"],
    [times, "#e5e7eb", "#1f2937"],
  ].map(([text = "", background, ink]) => {
    const [x, length] = [width, pixelsOf(text)];
    width += length + 2 * PADDING;
    return (
      `<rect x="${x}" width="${width - x}" height="22" fill="${background}"/>` +
      `<text x="${x + PADDING}" y="15" textLength="${length}" lengthAdjust="spacingAndGlyphs" fill="${ink}">${escapeMarkup(text)}</text>`
    );
  });
  const title = escapeMarkup(`${name}: ${word}, ${times}`);
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="22" role="img" aria-label="${title}">
<title>${title}</title><clipPath id="c"><rect width="${width}" height="22" rx="4"/></clipPath>
<g clip-path="url(#c)" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">${parts.join("")}</g>
</svg>\n`;
}
