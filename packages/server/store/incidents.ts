import { chunk, toIso, type Reason, type Status } from "../../core/shared.js";
import type { Row } from "../database.js";
import type { TimeRange } from "./spans.js";
import {
  inParts,
  NO_TENANT,
  overwrite,
  ROWS_PER_STATEMENT,
  toNumber,
  toText,
  type Sql,
} from "./sql.js";

export type Trouble = Exclude<Status, "fresh">;

/** A stretch in which a monitor found a source late, stale or unknown. */
export interface Incident {
  source: string;
  /** Null for a shared source. */
  tenant: string | null;
  /** When the limit passed, or the reading was lost. */
  since: string;
  /** When a monitor opened it. */
  openedAt: string;
  /** Null while it is open. */
  endedAt: string | null;
  /** The worst that it got. */
  status: Trouble;
  /** The latest problem of a check during it. */
  reason: Reason | null;
  /** The dashboard whose limit it is under. Null for the source's own. */
  dashboard: string | null;
  /** Set while it is held open, to see whether a recovery lasts. */
  freshSince: string | null;
  /** The id of the upstream source that caused it. */
  upstream: string | null;
  /** It ended because its source or tenant was removed, and not with a recovery. */
  isRemoved: boolean;
}

export interface IncidentDetails {
  dashboard?: string | null | undefined;
  freshSinceMs?: number | null | undefined;
  upstream?: string | null | undefined;
  isRemoved?: boolean | undefined;
}

/** An incident as a monitor writes it. Its key, tenant and `sinceMs` name it. */
export interface IncidentRow {
  key: string;
  tenant: string | null;
  sinceMs: number;
  openedAtMs: number;
  endedAtMs: number | null;
  status: Trouble;
  reason: Reason | null;
  details?: IncidentDetails | undefined;
}

export interface IncidentFilter extends TimeRange {
  /** Left out: everyone's. A tenant: its own and those of shared sources. Null: only the latter. */
  tenant?: string | null | undefined;
  isOpen?: boolean | undefined;
  limit: number;
  offset: number;
}

export interface IncidentList {
  /** Open ones first, then newest first. */
  incidents: Incident[];
  /** How many match, on all pages. */
  total: number;
}

const CHANGING = ["ended_at_ms", "status", "reason", "details"];
const COLUMNS = ["tenant", "since_ms", "opened_at_ms", ...CHANGING].join(", ");

/** Of two rows for one incident, the later counts. */
export function upsertIncidents(sql: Sql, incidents: readonly IncidentRow[]): string[] {
  const tuples = new Map<string, string>();
  for (const { key, sinceMs, openedAtMs, endedAtMs, status, reason, ...rest } of incidents) {
    const id = [key, rest.tenant ?? NO_TENANT, sinceMs];
    const details = rest.details ? JSON.stringify(rest.details) : null;
    tuples.set(sql.tuple(id), sql.tuple([...id, openedAtMs, endedAtMs, status, reason, details]));
  }
  return chunk([...tuples.values()], ROWS_PER_STATEMENT).map(
    (part) => `INSERT INTO freshness_incidents (source_key, ${COLUMNS}) VALUES ${part.join(", ")}
    ON CONFLICT (source_key, tenant, since_ms) DO UPDATE SET ${overwrite(CHANGING)}`,
  );
}

/** Where the successor has an open one too, the two become the one that began first. */
export function moveOpenIncidents(sql: Sql, key: string, successor: string): string[] {
  const [from, to] = [sql.tuple([key]), sql.tuple([successor])];
  return [
    `INSERT INTO freshness_incidents (source_key, ${COLUMNS})
    SELECT ${to}, ${COLUMNS} FROM freshness_incidents WHERE source_key = ${from} AND ended_at_ms IS NULL
    ON CONFLICT (source_key, tenant, since_ms) DO UPDATE SET opened_at_ms = excluded.opened_at_ms
    WHERE excluded.opened_at_ms < freshness_incidents.opened_at_ms`,
    `DELETE FROM freshness_incidents WHERE source_key = ${from} AND ended_at_ms IS NULL`,
    `DELETE FROM freshness_incidents WHERE source_key = ${to} AND ended_at_ms IS NULL AND EXISTS (
      SELECT 1 FROM freshness_incidents AS earlier
      WHERE earlier.source_key = ${to} AND earlier.tenant = freshness_incidents.tenant
        AND earlier.ended_at_ms IS NULL AND earlier.since_ms < freshness_incidents.since_ms)`,
  ];
}

function toIncident(source: string, cells: Row): Incident {
  const [tenant, since, openedAt, endedAt, status, reason, json] = cells;
  const details = JSON.parse(toText(json) ?? "{}") as IncidentDetails;
  return {
    source,
    tenant: tenant === NO_TENANT ? null : String(tenant),
    since: new Date(Number(since)).toISOString(),
    openedAt: new Date(Number(openedAt)).toISOString(),
    endedAt: toIso(toNumber(endedAt)),
    status: status as Trouble,
    reason: toText(reason) as Reason | null,
    dashboard: details.dashboard ?? null,
    freshSince: endedAt === null ? toIso(details.freshSinceMs ?? null) : null,
    upstream: details.upstream ?? null,
    isRemoved: details.isRemoved ?? false,
  };
}

function conditionsOf(sql: Sql, { fromMs, toMs, tenant, isOpen }: IncidentFilter): string {
  return [
    `since_ms <= ${toMs} AND coalesce(ended_at_ms, ${toMs}) >= ${fromMs}`,
    ...(tenant === undefined ? [] : [`tenant IN ${sql.tuple([tenant ?? NO_TENANT, NO_TENANT])}`]),
    ...(isOpen === undefined ? [] : [`ended_at_ms IS ${isOpen ? "" : "NOT "}NULL`]),
  ].join(" AND ");
}

/** The incidents that touch a range. `idsByKey` gives the keys to look under, with their sources. */
export async function selectIncidents(
  sql: Sql,
  idsByKey: ReadonlyMap<string, string>,
  filter: IncidentFilter,
): Promise<IncidentList> {
  const { limit, offset } = filter;
  let total = 0;
  const incidents = await inParts([...idsByKey.keys()], async (keys) => {
    const rows = await sql.query(
      `SELECT count(*) OVER (), source_key, ${COLUMNS} FROM freshness_incidents
      WHERE source_key IN ${sql.tuple(keys)} AND ${conditionsOf(sql, filter)}
      ORDER BY ended_at_ms IS NULL DESC, since_ms DESC, source_key, tenant
      LIMIT ${Math.max(1, offset + limit)}`,
    );
    total += Number(rows[0]?.[0] ?? 0);
    return rows.map(([, key, ...cells]) => toIncident(idsByKey.get(String(key)) ?? "", cells));
  });
  // The sort is stable, so ties stay in the database's order and pages fit together.
  incidents.sort(
    (a, b) =>
      Number(b.endedAt === null) - Number(a.endedAt === null) ||
      Date.parse(b.since) - Date.parse(a.since),
  );
  return { incidents: incidents.slice(offset, offset + limit), total };
}
