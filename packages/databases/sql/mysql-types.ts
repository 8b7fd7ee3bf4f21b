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

function newestIn(rows: readonly Row[], column: number): number {
  return wallTimesIn(rows, column).reduce((a, b) => Math.max(a, b), -Infinity);
}

/**
 * As text, MySQL's TIMESTAMP, which is an instant, looks like its DATETIME, which has no zone.
 * Only the first follows the statement's zone, so an answer that holds either is asked for twice.
 */
export async function askWithoutTypes(ask: Ask, sql: string): Promise<Row[]> {
  const rows = await ask(sql);
  const timed = [...(rows[0]?.keys() ?? [])].filter((column) => newestIn(rows, column) > -Infinity);
  if (timed.length === 0) return rows;
  const elsewhere = await ask(sql, OTHER_ZONE);
  const movedMs = (column: number): number => newestIn(elsewhere, column) - newestIn(rows, column);
  const columns = timed.filter((column) => Math.abs(movedMs(column)) > GROWTH_MS);
  if (columns.length === 0) return rows;

  const offsetAt = await askOffsets(
    ask,
    columns.flatMap((column) => wallTimesIn(rows, column)),
  );
  const unclear = columns.find((column) => {
    const { offsetMs, mayRepeat } = offsetAt(newestIn(rows, column));
    const offMs = Math.abs(movedMs(column) - (OTHER_OFFSET_MS - offsetMs));
    return offMs > GROWTH_MS + (mayRepeat ? HOUR_MS : 0);
  });
  if (unclear === undefined) return withInstants(ask, sql, { rows, columns }, offsetAt);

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
