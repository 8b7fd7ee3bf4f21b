import { toIso, type Incident, type Reason, type Trouble } from "../../core/shared.js";
import { sourceNamed } from "../config/options.js";
import type { Row } from "../database.js";
import { inForeground } from "../timers.js";
import type { StoreParts } from "./parts.js";
import { DEFAULT_LIMIT, rangeOf, type PastQuery } from "./spans.js";
import { NO_TENANT, toNumber } from "./sql.js";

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
  const details = JSON.parse(String(json ?? "{}")) as IncidentDetails;
  return {
    source: String(source),
    tenant: tenant === NO_TENANT ? null : String(tenant),
    since: new Date(Number(since)).toISOString(),
    openedAt: new Date(Number(openedAt)).toISOString(),
    endedAt: toIso(toNumber(endedAt)),
    unobservedMs: details.unobservedMs ?? 0,
    status: status as Trouble,
    reason: reason as Reason | null,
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
