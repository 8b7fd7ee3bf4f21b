import { useState, type PointerEvent, type ReactElement } from "react";
import { DAY_MS, HOUR_MS, MINUTE_MS, type Status } from "../../core/shared.js";
import { shortDuration } from "../short-duration.js";
import type { Plot, PlotColumn } from "./data.js";
import { CLOCK, DAY, formatTime, STATUS_WORDS } from "./format.js";

const STEPS_MS = [
  ...[5, 15].map((seconds) => seconds * 1000),
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * MINUTE_MS),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR_MS),
  ...[1, 2, 7, 14, 30, 90, 365].map((days) => days * DAY_MS),
];

/** Round values from `from` to `to`, at most `most` steps apart. `offset` shifts what counts as round. */
function ticks(
  from: number,
  to: number,
  most: number,
  offset = 0,
): [values: number[], step: number] {
  const step = STEPS_MS.find((size) => (to - from) / size <= most) ?? (to - from) / most;
  const first = Math.ceil((from - offset) / step) * step + offset;
  const length = Math.floor((to - first) / step) + 1;
  return [Array.from({ length }, (_, at) => first + at * step), step];
}

function describe({ status, ageMs, warnMs }: PlotColumn): string {
  if (!status) return "Not observed";
  const age = ageMs === null ? "" : `, up to ${shortDuration(ageMs)} old`;
  return `${STATUS_WORDS[status]}${age}${warnMs === null ? "" : ` (limit ${shortDuration(warnMs)})`}`;
}

/** The drawing is one unit wide for each column and 100 high. Text and hatching are HTML, so they never stretch. */
export function AgePlot({ plot: { fromMs, toMs, columns } }: { plot: Plot }): ReactElement {
  const [pointedAt, setPointedAt] = useState<number>();
  const peakMs = Math.max(0, ...columns.map(({ ageMs }) => ageMs ?? 0));
  const topMs =
    1.08 * Math.max(peakMs, MINUTE_MS, ...columns.map((one) => one.staleMs ?? one.warnMs ?? 0));
  const y = (ageMs: number) => (100 - (100 * ageMs) / topMs).toFixed(2);
  const share = (at: number) => `${(100 * at) / columns.length}%`;

  // Without a reading there is no age to draw, so an unknown column fills the height.
  const bars = (status: Status) =>
    columns
      .map(({ status: own, ageMs }, at) =>
        own === status ? `M${at} 100V${y(ageMs ?? topMs)}h1V100z` : "",
      )
      .join("");
  const line = (key: "warnMs" | "staleMs") =>
    columns
      .map(({ [key]: limitMs }, at) =>
        limitMs === null ? "" : `${columns[at - 1]?.[key] ? "V" : `M${at} `}${y(limitMs)}h1`,
      )
      .join("");
  const gaps = columns.flatMap(({ isUnobserved }, at) => {
    if (!isUnobserved || columns[at - 1]?.isUnobserved) return [];
    const end = columns.findIndex((later, other) => other > at && !later.isUnobserved);
    return [{ at, length: (end < 0 ? columns.length : end) - at }];
  });
  const unobserved = Math.round(
    (100 * gaps.reduce((sum, { length }) => sum + length, 0)) / columns.length,
  );

  const [times, stepMs] = ticks(
    fromMs,
    toMs,
    innerWidth < 640 ? 4 : 8,
    new Date(toMs).getTimezoneOffset() * MINUTE_MS,
  );
  const pointed = pointedAt === undefined ? undefined : columns[pointedAt];
  function point({ clientX, currentTarget }: PointerEvent) {
    const { left, width } = currentTarget.getBoundingClientRect();
    setPointedAt(Math.floor(((clientX - left) / width) * columns.length));
  }

  return (
    <figure>
      <div className="plot" onPointerMove={point} onPointerLeave={() => setPointedAt(undefined)}>
        {gaps.map(({ at, length }) => (
          <div key={at} className="unobserved" style={{ left: share(at), width: share(length) }} />
        ))}
        {ticks(0, topMs, 5)[0].map((ageMs) => (
          <span key={ageMs} className="age-tick" style={{ top: `${y(ageMs)}%` }}>
            <span>{ageMs ? shortDuration(ageMs) : "0"}</span>
          </span>
        ))}
        {times.map((atMs) => (
          <span
            key={atMs}
            className="time-tick"
            style={{ left: `${(100 * (atMs - fromMs)) / (toMs - fromMs)}%` }}
          >
            {formatTime(atMs, stepMs < DAY_MS ? CLOCK : DAY)}
          </span>
        ))}
        <svg viewBox={`0 0 ${columns.length} 100`} preserveAspectRatio="none" aria-hidden>
          {(Object.keys(STATUS_WORDS) as Status[]).map((status) => (
            <path key={status} className="bars" data-status={status} d={bars(status)} />
          ))}
          <path className="limit" data-status="stale" d={line("staleMs")} />
          <path className="limit" data-status="warning" d={line("warnMs")} />
        </svg>
        {pointed && <div className="cursor" style={{ left: share(pointedAt! + 0.5) }} />}
      </div>
      <figcaption>
        <span>
          <i className="dash" data-status="warning" /> Late after
        </span>
        <span>
          <i className="dash" data-status="stale" /> Stale after
        </span>
        <span>
          <i className="swatch" data-status="unknown" /> Unknown
        </span>
        <span>
          <i className="swatch unobserved" /> Not observed
        </span>
        <span className="readout">
          {pointed
            ? `${formatTime(fromMs + ((toMs - fromMs) * pointedAt!) / columns.length)}: ${describe(pointed)}`
            : `${peakMs ? `Oldest ${shortDuration(peakMs)} · ` : ""}${unobserved}% not observed`}
        </span>
      </figcaption>
    </figure>
  );
}
