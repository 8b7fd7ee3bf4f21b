import { isWorse } from "../../core/shared.js";
import {
  forEachSpan,
  statusIn,
  type Sla,
  type Span,
  type Store,
  type TimeRange,
} from "../../server/shared.js";
import type { Plot, PlotColumn } from "../page/data.js";

const COLUMNS = 480;

interface Slice {
  observedMs: number;
  hadProblem: boolean;
  /** The moment of the greatest age. */
  peak?: { span: Span; atMs: number; ageMs: number };
}

function columnOf({ observedMs, hadProblem, peak }: Slice, widthMs: number, sla?: Sla): PlotColumn {
  const isUnobserved = observedMs < widthMs / 2;
  if (!peak) {
    return {
      status: hadProblem ? "unknown" : null,
      ageMs: null,
      warnMs: null,
      staleMs: null,
      isUnobserved,
    };
  }
  const asOfMs = peak.span.asOfMs!;
  const span = { ...peak.span, ...sla?.deadlines(asOfMs) };
  const status = statusIn(span, peak.atMs);
  return {
    status: hadProblem && isWorse("unknown", status) ? "unknown" : status,
    ageMs: peak.ageMs,
    warnMs: span.warnAtMs && span.warnAtMs - asOfMs,
    staleMs: span.staleAtMs && span.staleAtMs - asOfMs,
    isUnobserved,
  };
}

/** Any amount of history as a fixed number of columns. `sla` replaces the limits that were stored. */
export async function readPlot(
  store: Store,
  id: string,
  range: TimeRange,
  sla?: Sla,
): Promise<Plot> {
  const widthMs = (range.toMs - range.fromMs) / COLUMNS;
  const slices = Array.from({ length: COLUMNS }, (): Slice => ({
    observedMs: 0,
    hadProblem: false,
  }));
  await forEachSpan(store, id, range, (span) => {
    for (let at = Math.floor((span.fromMs - range.fromMs) / widthMs); at < COLUMNS; at++) {
      const startMs = range.fromMs + at * widthMs;
      if (startMs >= span.toMs) break;
      const slice = slices[at]!;
      const atMs = Math.min(span.toMs, startMs + widthMs);
      slice.observedMs += atMs - Math.max(span.fromMs, startMs);
      slice.hadProblem ||= span.reason !== null;
      if (span.asOfMs === null) continue;
      const ageMs = Math.max(0, Math.round(atMs - span.asOfMs));
      if (ageMs > (slice.peak?.ageMs ?? -1)) slice.peak = { span, atMs, ageMs };
    }
  });
  return { ...range, columns: slices.map((slice) => columnOf(slice, widthMs, sla)) };
}
