import {
  rollUp,
  type FreshnessSnapshot,
  type SourceFreshness,
  type Status,
} from "../../core/shared.js";
import { dayText, timeText } from "../../monitor/shared.js";
import { periodText } from "../wording.js";
import { widthOf } from "../terminal/text.js";
import { escapeMarkup } from "./markup.js";

const GREY = "#6b7280";

interface Look {
  words: string;
  fill: string;
  /** The time that follows the words. */
  deadline?: "warnAt" | "staleAt";
}

const LOOKS: Record<Status | "reference" | "first-load" | "paused", Look> = {
  // Not green, which says "now": an image that was hidden or cached is seen after its deadline.
  fresh: { words: "fresh until", fill: "#1d4ed8", deadline: "warnAt" },
  warning: { words: "late since", fill: "#b45309", deadline: "warnAt" },
  stale: { words: "stale since", fill: "#dc2626", deadline: "staleAt" },
  unknown: { words: "unknown", fill: GREY },
  reference: { words: "no limit", fill: GREY },
  "first-load": { words: "waiting", fill: GREY },
  paused: { words: "paused", fill: GREY },
};

const MAX_LABEL_LENGTH = 40;
const PADDING = 8;

/** What the image says from some time after it was made. */
interface Phase {
  afterMs: number;
  verdict: string;
  fill: string;
  text: string;
}

/** An estimate at 11 px. `textLength` then makes the text fit it, whichever font draws it. */
function pixelsOf(text: string): number {
  const narrow = text.match(/[ijlrtf.,:·'! I]/g)?.length ?? 0;
  const broad = text.match(/[mwA-HK-Z]/g)?.length ?? 0;
  return Math.round(widthOf(text) * 6.9 - narrow * 3 + broad * 1.6);
}

function momentText(at: string | number, timeZone: string): string {
  return `${dayText(at, timeZone)} ${timeText(at, timeZone)}`;
}

function describeTimes(now: string, source: SourceFreshness | undefined, timeZone: string): string {
  if (!source?.asOf) return `checked ${momentText(now, timeZone)}`;
  const { asOf, lastSyncAt, failedAt } = source;
  // Past `quietFor`, `syncedAt` is where syncs stopped counting, and no sync's time.
  const syncedAt = lastSyncAt ? null : source.syncedAt;
  const [period, at] = [syncedAt ? null : periodText(source), syncedAt ?? asOf];
  const isSameDay = !period && dayText(at, timeZone) === dayText(now, timeZone);
  return [
    `${syncedAt ? "synced" : "data from"} ${period ?? momentText(at, timeZone)}`,
    ...(failedAt ? ["last sync failed"] : []),
    `checked ${(isSameDay ? timeText : momentText)(now, timeZone)}`,
  ].join(" · ");
}

/** The first of some sources' deadlines of one kind. Infinity if there is none. */
function firstMsOf(sources: readonly SourceFreshness[], deadline: "warnAt" | "staleAt"): number {
  return sources.reduce((firstMs, source) => {
    // A source with a problem is unknown, and does not turn late.
    const at = deadline === "warnAt" && source.problem ? null : source[deadline];
    return at ? Math.min(firstMs, Date.parse(at)) : firstMs;
  }, Infinity);
}

function phaseAt({ now, sources }: FreshnessSnapshot, atMs: number, timeZone: string): Phase {
  const { status, worst } = rollUp(sources, atMs);
  const source = sources.find(({ id }) => id === worst) ?? sources[0];
  const reason = source?.problem?.reason;
  let look: keyof typeof LOOKS = status;
  if (status === "unknown" && (reason === "first-load" || reason === "paused")) look = reason;
  if (source && sources.every((one) => !one.hasSla && !one.problem)) look = "reference";
  const { words, fill, deadline } = LOOKS[look];
  const verdict = deadline
    ? `${words} ${momentText(firstMsOf(sources, deadline), timeZone)}`
    : words;
  const text = describeTimes(now, source, timeZone);
  return { afterMs: atMs - Date.parse(now), verdict, fill, text };
}

/** With no new reading a roll-up only gets worse, so just the first deadline of each kind counts. */
function phasesOf(snapshot: FreshnessSnapshot, timeZone: string): Phase[] {
  const nowMs = Date.parse(snapshot.now);
  // Exactly on a deadline is still inside it.
  const changesMs = (["warnAt", "staleAt"] as const)
    .map((deadline) => firstMsOf(snapshot.sources, deadline) + 1)
    .filter((atMs) => nowMs < atMs && atMs < Infinity)
    .sort((a, b) => a - b);
  return [nowMs, ...changesMs]
    .map((atMs) => phaseAt(snapshot, atMs, timeZone))
    .filter(({ verdict }, at, all) => verdict !== all[at - 1]?.verdict);
}

function cell(x: number, width: number, text: string, fill: string, ink: string): string {
  const length = pixelsOf(text);
  return (
    `<rect x="${x}" width="${width}" height="22" fill="${fill}"/>` +
    `<text x="${x + (width - length) / 2}" y="15" textLength="${length}" lengthAdjust="spacingAndGlyphs" fill="${ink}">${escapeMarkup(text)}</text>`
  );
}

const KEYFRAMES =
  "@keyframes fk-show{to{visibility:visible}}@keyframes fk-hide{to{visibility:hidden}}";

/**
 * CSS, since scripts do not run in an `<img>`. Not SMIL: Chromium starts its clock at the first
 * paint, so an image below the fold would be fresh whenever the reader came to it.
 */
function timingOf(phase: Phase, next: Phase | undefined): string {
  const step = (name: string, { afterMs }: Phase): string => `${name} 0s ${afterMs}ms forwards`;
  const isLater = phase.afterMs > 0;
  const steps = [isLater && step("fk-show", phase), next && step("fk-hide", next)].filter(Boolean);
  if (steps.length === 0) return "";
  return `${isLater ? ' visibility="hidden"' : ""} style="animation:${steps.join()}"`;
}

function draw(name: string, phases: Phase[]): string {
  const letters = Array.from(name);
  const label =
    letters.length > MAX_LABEL_LENGTH ? `${letters.slice(0, MAX_LABEL_LENGTH).join("")}…` : name;
  const widthFor = (texts: string[]): number => Math.max(...texts.map(pixelsOf)) + 2 * PADDING;
  const labelWidth = widthFor([label]);
  const verdictWidth = widthFor(phases.map(({ verdict }) => verdict));
  const textWidth = widthFor(phases.map(({ text }) => text));
  const width = labelWidth + verdictWidth + textWidth;

  // Each has its own title, so that a screen reader and a tooltip change with the picture.
  const groups = phases.map((phase, at) =>
    [
      `<g role="img"${timingOf(phase, phases[at + 1])}>`,
      `<title>${escapeMarkup(`${name}: ${phase.verdict}, ${phase.text}`)}</title>`,
      cell(0, labelWidth, label, "#374151", "#fff"),
      cell(labelWidth, verdictWidth, phase.verdict, phase.fill, "#fff"),
      cell(labelWidth + verdictWidth, textWidth, phase.text, "#e5e7eb", "#1f2937"),
      "</g>",
    ].join(""),
  );
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="22" viewBox="0 0 ${width} 22">
<style>${KEYFRAMES}</style><clipPath id="c"><rect width="${width}" height="22" rx="4"/></clipPath>
<g clip-path="url(#c)" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">${groups.join("\n")}</g>
</svg>\n`;
}

/**
 * An image that stays open turns late and stale at its deadlines. Its clock starts again when it is
 * unfolded, inserted or taken from a cache, so each verdict names its time, and none says "ago".
 */
export function badgeSvg(name: string, snapshot: FreshnessSnapshot, timeZone: string): string {
  return draw(name, phasesOf(snapshot, timeZone));
}

/** In place of the icon of a broken image, which would not say what to mend. */
export function errorSvg(message: string): string {
  return draw("Data freshness", [{ afterMs: 0, verdict: "unknown", fill: GREY, text: message }]);
}
