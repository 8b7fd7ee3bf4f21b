import { toIso, type SourceFreshness } from "../../core/shared.js";
import type { Sla } from "../sla/sla.js";
import type { Origin, Source } from "../config/source.js";

export interface Refresh {
  kind: "scheduled" | "unscheduled" | "never";
  nextAt: string | null;
  meaning: string;
}

/** A source as the `/v1` routes give it. */
export interface Dataset {
  id: string;
  status: "MEASURED" | "NO_TIME_COLUMN" | "UNKNOWN";
  meaning: string;
  asOf: string | null;
  asOfSource: "column_max" | "probed_column_max" | "freshness_log" | "custom" | null;
  asOfMeasuredAt: string | null;
  lastLoadedAt: string | null;
  lastLoadedSource: "loaded_at_column" | "freshness_log" | "custom" | null;
  refresh: Refresh;
  freshness: SourceFreshness;
}

const ORIGINS = {
  column: { asOf: "probed_column_max", loaded: "loaded_at_column" },
  expression: { asOf: "probed_column_max", loaded: "loaded_at_column" },
  query: { asOf: "custom", loaded: "loaded_at_column" },
  log: { asOf: "freshness_log", loaded: "freshness_log" },
  read: { asOf: "custom", loaded: "custom" },
} as const satisfies Record<Origin["kind"], object>;

function refreshOf({ limits, cron, timeZone }: Sla, nowMs: number): Refresh {
  if (!limits) {
    return { kind: "never", nextAt: null, meaning: "Reference data: no new load is expected." };
  }
  if (!cron)
    return { kind: "unscheduled", nextAt: null, meaning: "Loads follow no fixed schedule." };
  const nextAt = toIso(cron.next(nowMs));
  const schedule = `Loads follow the schedule "${cron.pattern}" in ${timeZone}`;
  const next = nextAt ? `the next is due at ${nextAt}` : "no further load is due";
  return { kind: "scheduled", nextAt, meaning: `${schedule}; ${next}.` };
}

function readingInWords(source: SourceFreshness): string {
  const { asOf, asOfDay, asOfMonth, measuredAt, syncedAt, lastSyncAt } = source;
  const taken = measuredAt ? `, as measured at ${measuredAt}` : "";
  const newest = `The newest record is from ${asOfMonth ?? asOfDay ?? asOf}${taken}.`;
  if (lastSyncAt) return `${newest} Syncs still run, last at ${lastSyncAt}, but bring nothing.`;
  return syncedAt ? `${newest} A sync at ${syncedAt} found nothing newer.` : newest;
}

function meaningOf(source: SourceFreshness): string {
  const failure = source.failedAt ? ` The last sync failed at ${source.failedAt}.` : "";
  return (source.problem?.meaning ?? readingInWords(source)) + failure;
}

export function toDataset(
  freshness: SourceFreshness,
  { origin, sla }: Pick<Source, "origin" | "sla">,
  nowMs: number,
): Dataset {
  const { id, problem, asOf, measuredAt, lastLoadedAt } = freshness;
  const from = ORIGINS[origin.kind];
  const withoutReading = problem?.reason === "no-time-column" ? "NO_TIME_COLUMN" : "UNKNOWN";
  return {
    id,
    status: problem ? withoutReading : "MEASURED",
    meaning: meaningOf(freshness),
    asOf,
    asOfSource: asOf === null ? null : from.asOf,
    asOfMeasuredAt: measuredAt,
    lastLoadedAt,
    lastLoadedSource: lastLoadedAt === null ? null : from.loaded,
    refresh: refreshOf(sla, nowMs),
    freshness,
  };
}
