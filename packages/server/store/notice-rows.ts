import { DAY_MS, type Notice } from "../../core/shared.js";
import type { NoticeChange } from "../config/notice.js";
import { NO_TENANT, toNumber, type Sql } from "./sql.js";

export interface Audience {
  source: string;
  /** Empty for a shared source, and for all tenants. */
  tenant: string;
}

export interface NoticeRow extends Audience {
  /** Random, and new for each notice that is set. */
  stamp: number;
  untilMs: number | null;
  isMuting: boolean;
  endsWithIncident: boolean;
  notice: Notice;
}

const NOTICE = "freshness_notices";

/** Changes whenever a notice is set or ended, and is far cheaper than reading them all. */
export async function selectNoticeMark(sql: Sql): Promise<string> {
  const [[sum] = []] = await sql.query(`SELECT sum(stamp) FROM ${NOTICE} WHERE ${sql.ofApp}`);
  return String(sum ?? "");
}

/** The app's notices, or only the one of a source and an audience. */
export async function selectNotices(sql: Sql, only?: Audience): Promise<NoticeRow[]> {
  const rows = await sql.query(
    `SELECT source_id, tenant, stamp, until_ms, is_muting, ends_with_incident, notice
    FROM ${NOTICE} WHERE ${only ? isFor(sql, only) : sql.ofApp} ORDER BY set_at_ms`,
  );
  return rows.map(([source, tenant, stamp, until, isMuting, ends, notice]) => ({
    source: String(source),
    tenant: String(tenant),
    stamp: Number(stamp),
    untilMs: toNumber(until),
    isMuting: Number(isMuting) === 1,
    endsWithIncident: Number(ends) === 1,
    notice: Object.freeze(JSON.parse(String(notice)) as Notice),
  }));
}

function isFor(sql: Sql, { source, tenant }: Audience): string {
  return `(app, source_id, tenant) = ${sql.row([source, tenant])}`;
}

/** Whether the notice's tenant has such a row, or for a notice to all tenants, any of them. */
function exists(table: string, condition: string): string {
  const some = `SELECT 1 FROM ${table} AS other
    WHERE other.app = ${NOTICE}.app AND other.source_id = ${NOTICE}.source_id AND ${condition}`;
  return `CASE WHEN ${NOTICE}.tenant = '${NO_TENANT}' THEN EXISTS (${some})
    ELSE EXISTS (${some} AND other.tenant = ${NOTICE}.tenant) END`;
}

/** An open incident, or a last reading that is not fresh. Tenants that nobody checks do not count. */
const IS_IN_TROUBLE = `(${exists("freshness_incidents", "other.ended_at_ms IS NULL")} OR ${exists(
  "freshness_readings",
  `other.is_fresh = 0 AND other.until_ms > ${NOTICE}.set_at_ms - ${DAY_MS}`,
)})`;

export function saveNotice(
  sql: Sql,
  audience: Audience,
  { notice, isMuting }: NoticeChange,
  nowMs: number,
): Promise<void> {
  const statements = [`DELETE FROM ${NOTICE} WHERE ${isFor(sql, audience)}`];
  if (notice) {
    const stamp = 1 + Math.floor(Math.random() * 2 ** 31);
    const untilMs = notice.until === null ? null : Date.parse(notice.until);
    const row = [audience.source, audience.tenant, stamp, nowMs, untilMs, Number(isMuting), 0];
    statements.push(
      // Of two that are set at the same moment, one stands.
      `INSERT INTO ${NOTICE} (app, source_id, tenant, stamp, set_at_ms, until_ms, is_muting, ends_with_incident, notice)
      VALUES ${sql.row([...row, JSON.stringify(notice)])} ON CONFLICT DO NOTHING`,
    );
  }
  // Planned maintenance keeps its times, whatever else is wrong when it is announced.
  if (notice?.from === null) {
    statements.push(
      `UPDATE ${NOTICE} SET ends_with_incident = 1 WHERE ${isFor(sql, audience)} AND ${IS_IN_TROUBLE}`,
    );
  }
  return sql.transact(statements);
}

/** Ends the notices that were set during trouble which is over. Gives whether there were any. */
export async function deleteRecovered(sql: Sql): Promise<boolean> {
  const rows = await sql.query(
    `DELETE FROM ${NOTICE} WHERE ${sql.ofApp} AND ends_with_incident = 1
      AND ${exists("freshness_readings", "other.is_fresh = 1")} AND NOT ${IS_IN_TROUBLE} RETURNING 1`,
  );
  return rows.length > 0;
}
