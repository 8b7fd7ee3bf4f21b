import type { Row } from "../../server/database.js";
import { EngineError } from "../failure.js";
import {
  askOffsets,
  HOUR_MS,
  MINUTE_MS,
  wallTimesIn,
  withInstants,
  type Ask,
} from "../mysql/instants.js";

/** An offset that no session has, and that no pipeline's interval is likely to equal. */
const OTHER_ZONE = "+07:13";
const OTHER_OFFSET_MS = 7 * HOUR_MS + 13 * MINUTE_MS;
/** How much newer a busy table may have become between the two looks. */
const GROWTH_MS = MINUTE_MS;
const MAX_KNOWN_ANSWERS = 10_000;

function newestIn(rows: readonly Row[], column: number): number {
  return wallTimesIn(rows, column).reduce((a, b) => Math.max(a, b), -Infinity);
}

/** Which of the `timed` columns are TIMESTAMPs: only those follow the zone of a second look. */
async function findInstants(
  ask: Ask,
  sql: string,
  rows: readonly Row[],
  timed: readonly number[],
): Promise<number[]> {
  const elsewhere = await ask(sql, OTHER_ZONE);
  const movedMs = (column: number): number => newestIn(elsewhere, column) - newestIn(rows, column);
  const columns = timed.filter((column) => Math.abs(movedMs(column)) > GROWTH_MS);
  if (columns.length === 0) return columns;

  const offsetAt = await askOffsets(
    ask,
    columns.flatMap((column) => wallTimesIn(rows, column)),
  );
  const unclear = columns.find((column) => {
    const { offsetMs, mayRepeat } = offsetAt(newestIn(rows, column));
    const offMs = Math.abs(movedMs(column) - (OTHER_OFFSET_MS - offsetMs));
    return offMs > GROWTH_MS + (mayRepeat ? HOUR_MS : 0);
  });
  if (unclear === undefined) return columns;

  if (newestIn(await ask(sql), unclear) !== newestIn(rows, unclear)) {
    throw new EngineError("locked", "the rows changed while their type was being found out");
  }
  throw new EngineError(
    "query-failed",
    "the source's rows depend on the session's time zone, so the type of their time cannot be told",
    undefined,
    "Read the time through an expression such as UNIX_TIMESTAMP(created_at), or use mysql(pool).",
  );
}

async function digestOf(value: unknown): Promise<string> {
  const bytes = new TextEncoder().encode(JSON.stringify(value));
  return new Uint32Array(await crypto.subtle.digest("SHA-256", bytes)).join();
}

/**
 * For a driver that hides types. As text, a TIMESTAMP, which is an instant, looks like a DATETIME,
 * which has no zone. So a statement is run twice, unless it gives the times that it gave before.
 */
export function createAskWithoutTypes(): (ask: Ask, sql: string) => Promise<Row[]> {
  const known = new Map<string, number[]>();
  return async (ask, sql) => {
    const rows = await ask(sql);
    const timed = [...(rows[0]?.keys() ?? [])].filter((at) => newestIn(rows, at) > -Infinity);
    if (timed.length === 0) return rows;
    const key = await digestOf([sql, timed, timed.map((at) => wallTimesIn(rows, at))]);
    const columns = known.get(key) ?? (await findInstants(ask, sql, rows, timed));
    if (known.size >= MAX_KNOWN_ANSWERS) known.clear();
    known.set(key, columns);
    return withInstants(ask, sql, { rows, columns });
  };
}
