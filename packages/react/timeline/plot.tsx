"use client";

import { useState, type PointerEvent, type ReactElement } from "react";
import { joined } from "../../client/index.js";
import { MINUTE_MS } from "../../core/shared.js";
import { lengthInWords } from "../length.js";
import { useWords } from "../use-page.js";
import type { Segment, SourceHistory } from "./history.js";
import { TIMELINE_ENGLISH } from "./messages.js";
import { peakOf, pointAt } from "./readout.js";
import { ageTicks, timeTicks } from "./ticks.js";

const TOTALS = [
  ["fresh", "timelineFresh"],
  ["warning", "timelineWarning"],
  ["stale", "timelineStale"],
  ["unknown", "timelineUnknown"],
  ["unobserved", "timelineUnobserved"],
] as const;

const LIMITS = [
  ["warning", "warnAt", "timelineWarnLimit"],
  ["stale", "staleAt", "timelineStaleLimit"],
] as const;

/** The ages at which each reading was to pass a deadline. Under a schedule, they differ. */
function limitsOf({ readings }: SourceHistory, deadline: "warnAt" | "staleAt") {
  return readings
    .map(({ from, to, asOf, syncedAt, [deadline]: at }) => ({
      fromMs: Date.parse(from),
      toMs: Date.parse(to),
      limitMs: Date.parse(at ?? "") - Date.parse(syncedAt ?? asOf ?? ""),
    }))
    .filter(({ limitMs }) => limitMs > 0);
}

/** The times between segments, when nobody checked. */
function gapsOf(segments: Segment[], fromMs: number, toMs: number): [number, number][] {
  return [...segments.map((segment) => segment.fromMs), toMs]
    .map((endMs, at): [number, number] => [segments[at - 1]?.toMs ?? fromMs, endMs])
    .filter(([startMs, endMs]) => endMs > startMs);
}

interface PlotProps {
  history: SourceHistory;
  segments: Segment[];
  label: string;
}

/** The drawing is 100 by 100, and stretches. Text and hatching are HTML, so that they do not. */
export function Plot({ history, segments, label }: PlotProps): ReactElement {
  const words = useWords();
  const say = words.sayFrom(TIMELINE_ENGLISH);
  const [fromMs, toMs] = [Date.parse(history.from), Date.parse(history.to)];
  const lines = LIMITS.map(([status, deadline, name]) => ({
    status,
    name,
    limits: limitsOf(history, deadline),
  })).filter(({ limits }) => limits.length > 0);
  const heightsMs = [
    ...segments.map(({ agesMs }) => agesMs?.[1] ?? 0),
    ...lines.flatMap(({ limits }) => limits.map(({ limitMs }) => limitMs)),
  ];
  const topMs = 1.1 * Math.max(MINUTE_MS, ...heightsMs);
  const x = (atMs: number) => +((100 * (atMs - fromMs)) / (toMs - fromMs || 1)).toFixed(3);
  const y = (ageMs: number) => +(100 - (100 * ageMs) / topMs).toFixed(2);
  const { ticksMs, style } = timeTicks(fromMs, toMs, words.timeZone);
  const totals = TOTALS.filter(([status]) => history.timeMs[status] > 0);

  const [pointedMs, setPointedMs] = useState<number>();
  const point = pointedMs
    ? pointAt(segments, pointedMs)
    : (peakOf(segments) ?? pointAt(segments, toMs));
  function follow({ clientX, currentTarget }: PointerEvent) {
    const { left, width } = currentTarget.getBoundingClientRect();
    setPointedMs(fromMs + Math.min(1, Math.max(0, (clientX - left) / width)) * (toMs - fromMs));
  }

  /** "2 hours", or "2 hours – 3 days" under a schedule. */
  function spanOf(limits: ReturnType<typeof limitsOf>) {
    const allMs = limits.map(({ limitMs }) => limitMs);
    const ends = [Math.min(...allMs), Math.max(...allMs)].map((ms) => lengthInWords(ms, words));
    return [...new Set(ends)].join(" – ");
  }

  // Without a reading there is no age to draw, so the segment fills the height.
  const areaOf = ({ fromMs, toMs, agesMs }: Segment) => {
    const [firstMs, lastMs] = agesMs ?? [topMs, topMs];
    return `M${x(fromMs)} 100V${y(firstMs)}L${x(toMs)} ${y(lastMs)}V100z`;
  };
  const pathOf = (status: string) =>
    segments.map((segment) => (segment.status === status ? areaOf(segment) : "")).join("");
  const lineOf = (limits: ReturnType<typeof limitsOf>) =>
    limits
      .map(({ fromMs, toMs, limitMs }, at) => {
        const start = limits[at - 1]?.toMs === fromMs ? "V" : `M${x(fromMs)} `;
        return `${start}${y(limitMs)}H${x(toMs)}`;
      })
      .join("");

  return (
    <figure aria-label={say("timelineTitle", label)}>
      <p
        className="fk-tone fk-key"
        data-status={point.status ?? "unobserved"}
        suppressHydrationWarning
      >
        {joined(
          point.ageMs !== undefined &&
            say(pointedMs ? "timelineAge" : "timelinePeak", lengthInWords(point.ageMs, words)),
          words.clockTime(point.atMs, toMs),
        )}
      </p>
      {/* The caption and the list of incidents say the same in words. */}
      <div
        className="fk-plot"
        dir="ltr"
        aria-hidden
        onPointerDown={follow}
        onPointerMove={follow}
        onPointerLeave={({ pointerType }) => pointerType === "mouse" && setPointedMs(undefined)}
      >
        {gapsOf(segments, fromMs, toMs).map(([startMs, endMs]) => (
          <span
            key={startMs}
            className="fk-gap"
            style={{ left: `${x(startMs)}%`, right: `${100 - x(endMs)}%` }}
          />
        ))}
        {segments.some(({ agesMs }) => agesMs) &&
          ageTicks(topMs).map((ageMs) => (
            <span key={ageMs} className="fk-age-tick" style={{ top: `${y(ageMs)}%` }}>
              <bdi suppressHydrationWarning>{words.duration(ageMs)}</bdi>
            </span>
          ))}
        <svg viewBox="0 0 100 100" preserveAspectRatio="none">
          {totals.map(([status]) => (
            <path
              key={status}
              className="fk-tone fk-area"
              data-status={status}
              d={pathOf(status)}
            />
          ))}
          {lines.map(({ status, limits }) => (
            <path
              key={status}
              className="fk-tone fk-limit"
              data-status={status}
              d={lineOf(limits)}
            />
          ))}
        </svg>
        <span
          className="fk-point"
          style={{ left: `${x(point.atMs)}%`, top: `${y(point.ageMs ?? 0)}%` }}
        />
        <div className="fk-time-ticks">
          {ticksMs.map((atMs) => (
            <bdi key={atMs} style={{ left: `${x(atMs)}%` }} suppressHydrationWarning>
              {words.formatTime(atMs, style)}
            </bdi>
          ))}
        </div>
      </div>
      <figcaption>
        {totals.map(([status, name]) => (
          <span key={name} className="fk-tone fk-key" data-status={status} suppressHydrationWarning>
            {say(name, lengthInWords(history.timeMs[status], words))}
          </span>
        ))}
        {lines.map(({ status, name, limits }) => (
          <span
            key={name}
            className="fk-tone fk-key fk-limit"
            data-status={status}
            suppressHydrationWarning
          >
            {say(name, spanOf(limits))}
          </span>
        ))}
      </figcaption>
    </figure>
  );
}
