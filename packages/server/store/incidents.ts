import { toIso, type Reason, type Status } from "../../core/shared.js";
import { sourceNamed } from "../config/options.js";
import type { Row } from "../database.js";
import { inForeground } from "../timers.js";
import type { StoreParts } from "./parts.js";
import { DEFAULT_LIMIT, rangeOf, type PastQuery } from "./spans.js";
import { NO_TENANT, toNumber, toText } from "./sql.js";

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
  /** Null while it is open. If it ended while no monitor ran: when one last saw it. */
  endedAt: string | null;
  /** Time within it for which no monitor ran and nothing shows trouble. It is no part of its length. */
  unobservedMs: number;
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

/** The JSON in the column `details`. */
export interface IncidentDetails {
  unobservedMs?: number | undefined;
  dashboard?: string | null | undefined;
  freshSinceMs?: number | null | undefined;
  upstream?: string | null | undefined;
  isRemoved?: boolean | undefined;
}

export interface IncidentQuery extends PastQuery {
  /** Ids. Default: all. */
  sources?: readonly string[] | undefined;
  /** Left out: everyone's. A tenant: its own and those of shared sources. Null: only the latter. */
  tenant?: string | null | undefined;
  /** Left out: both kinds. */
  isOpen?: boolean | undefined;
  offset?: number | undefined;
}

interface IncidentList {
  /** Open ones first, then newest first. */
  incidents: Incident[];
  /** How many match, on all pages. */
  total: number;
}

function toIncident(row: Row): Incident {
  const [source, tenant, since, openedAt, endedAt, status, reason, json] = row;
  const details = JSON.parse(toText(json) ?? "{}") as IncidentDetails;
  return {
    source: String(source),
    tenant: tenant === NO_TENANT ? null : String(tenant),
    since: new Date(Number(since)).toISOString(),
    openedAt: new Date(Number(openedAt)).toISOString(),
    endedAt: toIso(toNumber(endedAt)),
    unobservedMs: details.unobservedMs ?? 0,
    status: status as Trouble,
    reason: toText(reason) as Reason | null,
    dashboard: details.dashboard ?? null,
    freshSince: endedAt === null ? toIso(details.freshSinceMs ?? null) : null,
    upstream: details.upstream ?? null,
    isRemoved: details.isRemoved ?? false,
  };
}

/** What monitors have recorded. */
export class Incidents {
  constructor(private readonly parts: StoreParts) {}

  /** Those that touch a range. Rejects when the store fails. */
  async list(query: IncidentQuery = {}): Promise<IncidentList> {
    const { sql, registry } = this.parts;
    const { sources, tenant, isOpen, limit = DEFAULT_LIMIT, offset = 0 } = query;
    for (const id of sources ?? []) sourceNamed(registry.sources, id, ["id"]);
    const ids = sources ?? [...registry.sources.keys()];
    if (ids.length === 0) return { incidents: [], total: 0 };
    const { fromMs, toMs } = rangeOf(query, registry.now());
    const from = [
      `FROM freshness_incidents WHERE ${sql.ofApp} AND source_id IN ${sql.tuple(ids)}`,
      `since_ms <= ${toMs} AND coalesce(ended_at_ms, ${toMs}) >= ${fromMs}`,
      ...(tenant === undefined ? [] : [`tenant IN ${sql.tuple([tenant ?? NO_TENANT, NO_TENANT])}`]),
      ...(isOpen === undefined ? [] : [`ended_at_ms IS ${isOpen ? "" : "NOT "}NULL`]),
    ].join(" AND ");
    const page = `SELECT source_id, tenant, since_ms, opened_at_ms, ended_at_ms, status, reason, details
      ${from} ORDER BY ended_at_ms IS NULL DESC, since_ms DESC, source_id, tenant
      LIMIT ${limit} OFFSET ${offset}`;
    const [[total] = []] = await inForeground(sql.query(`SELECT count(*) ${from}`));
    const rows = await inForeground(sql.query(page));
    return { incidents: rows.map(toIncident), total: Number(total) };
  }
}
