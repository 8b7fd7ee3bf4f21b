import { DAY_MS, type Notice } from "../../core/shared.js";
import type { NoticeChange } from "../config/notice.js";
import { NO_TENANT, toNumber, type Sql } from "./sql.js";

export interface NoticeRow {
  key: string;
  source: string;
  /** Empty for a shared source, and for all tenants. */
  tenant: string;
  /** Random, and new for each notice that is set. */
  stamp: number;
  setAtMs: number;
  untilMs: number | null;
  isMuting: boolean;
  endsWithIncident: boolean;
  notice: Notice;
}

/** A source's id, its key, and all the keys whose notices are its own. */
export interface NoticesOf {
  id: string;
  key: string;
  line: readonly string[];
}

const ROWS_PER_PAGE = 2000;

/** Changes whenever a notice is set or ended, and is far cheaper than reading them all. */
export async function selectNoticeMark(sql: Sql): Promise<string | null> {
  const [[count, sum] = []] = await sql.query("SELECT count(*), sum(stamp) FROM freshness_notices");
  return Number(count) === 0 ? null : `${count}:${sum}`;
}

async function selectRows(sql: Sql, clauses: string): Promise<NoticeRow[]> {
  const rows = await sql.query(
    `SELECT source_key, source, tenant, stamp, set_at_ms, until_ms, is_muting, ends_with_incident, notice
    FROM freshness_notices ${clauses}`,
  );
  return rows.map(([key, source, tenant, stamp, setAt, until, isMuting, ends, notice]) => ({
    key: String(key),
    source: String(source),
    tenant: String(tenant),
    stamp: Number(stamp),
    setAtMs: Number(setAt),
    untilMs: toNumber(until),
    isMuting: Number(isMuting) === 1,
    endsWithIncident: Number(ends) === 1,
    notice: Object.freeze(JSON.parse(String(notice)) as Notice),
  }));
}

export async function selectNotices(sql: Sql): Promise<NoticeRow[]> {
  const all: NoticeRow[] = [];
  for (let isFull = true; isFull;) {
    const last = all.at(-1);
    const after = last ? `WHERE (source_key, tenant) > ${sql.tuple([last.key, last.tenant])}` : "";
    const rows = await selectRows(
      sql,
      `${after} ORDER BY source_key, tenant LIMIT ${ROWS_PER_PAGE}`,
    );
    all.push(...rows);
    isFull = rows.length === ROWS_PER_PAGE;
  }
  return all;
}

function whereAudience(sql: Sql, { line }: NoticesOf, audience: string): string {
  return `WHERE source_key IN ${sql.tuple(line)} AND tenant = ${sql.tuple([audience])}`;
}

/** The notice of one source for one tenant, or for `NO_TENANT`. */
export async function selectNotice(
  sql: Sql,
  whose: NoticesOf,
  audience: string,
): Promise<NoticeRow | undefined> {
  return (await selectRows(sql, whereAudience(sql, whose, audience)))[0];
}

const NOTICE = "freshness_notices";

/** Whether the notice's tenant has such a row, or for a notice to all tenants, any of them. */
function exists(table: string, condition: string): string {
  const some = `SELECT 1 FROM ${table} AS other WHERE ${condition}`;
  return `CASE WHEN ${NOTICE}.tenant = '${NO_TENANT}' THEN EXISTS (${some})
    ELSE EXISTS (${some} AND other.tenant = ${NOTICE}.tenant) END`;
}

/** An open incident, or a last reading that is not fresh. Tenants that nobody checks do not count. */
function isInTrouble(sql: Sql, { key, line }: NoticesOf): string {
  const isOpen = `other.source_key IN ${sql.tuple(line)} AND other.ended_at_ms IS NULL`;
  const isNotFresh = `other.source_key = ${sql.tuple([key])} AND other.is_fresh = 0
    AND other.until_ms > ${NOTICE}.set_at_ms - ${DAY_MS}`;
  return `(${exists("freshness_incidents", isOpen)} OR ${exists("freshness_readings", isNotFresh)})`;
}

export function saveNotice(
  sql: Sql,
  whose: NoticesOf,
  { tenant, notice, isMuting }: NoticeChange,
  nowMs: number,
): Promise<void> {
  const { id, key } = whose;
  const audience = tenant ?? NO_TENANT;
  const ofAudience = whereAudience(sql, whose, audience);
  const statements = [`DELETE FROM ${NOTICE} ${ofAudience}`];
  if (notice) {
    const stamp = Math.floor(Math.random() * 2 ** 31);
    const untilMs = notice.until === null ? null : Date.parse(notice.until);
    const row = [key, audience, id, stamp, nowMs, untilMs, Number(isMuting), 0];
    statements.push(
      // Of two that are set at the same moment, one stands.
      `INSERT INTO ${NOTICE} (source_key, tenant, source, stamp, set_at_ms, until_ms, is_muting, ends_with_incident, notice)
      VALUES ${sql.tuple([...row, JSON.stringify(notice)])} ON CONFLICT (source_key, tenant) DO NOTHING`,
    );
  }
  // Planned maintenance keeps its times, whatever else is wrong when it is announced.
  if (notice?.from === null) {
    statements.push(
      `UPDATE ${NOTICE} SET ends_with_incident = 1 ${ofAudience} AND ${isInTrouble(sql, whose)}`,
    );
  }
  return sql.transact(statements);
}

/** Ends the notices that were set during trouble which is over. Gives how many. */
export async function deleteRecovered(sql: Sql, whose: NoticesOf): Promise<number> {
  const isSeenFresh = `other.source_key = ${sql.tuple([whose.key])} AND other.is_fresh = 1`;
  const rows = await sql.query(
    `DELETE FROM ${NOTICE} WHERE source_key IN ${sql.tuple(whose.line)} AND ends_with_incident = 1
      AND ${exists("freshness_readings", isSeenFresh)} AND NOT ${isInTrouble(sql, whose)}
    RETURNING 1`,
  );
  return rows.length;
}
