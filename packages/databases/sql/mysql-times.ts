import type { Cell, Row, StatementLimits } from "../../server/database.js";
import { EngineError } from "../failure.js";
import { literal, withSettings } from "../mysql/dialect.js";

/** An offset that no pipeline's interval is likely to equal. */
const OTHER_ZONE = "+07:13";
const OTHER_OFFSET_MS = (7 * 60 + 13) * 60_000;
/** How much newer a busy table may have become between the two looks. */
const GROWTH_MS = 60_000;

/** NaN for anything but a time of day without a zone. */
function wallMs(cell: Cell | undefined): number {
  const isWallTime = typeof cell === "string" && /^\d{4}-\d\d-\d\d \d\d:\d\d:[\d.]+$/.test(cell);
  return isWallTime ? Date.parse(`${cell.replace(" ", "T")}Z`) : NaN;
}

function withZone(inUtc: Cell, elsewhere: Cell | undefined): Cell {
  if (Number.isNaN(wallMs(inUtc))) return inUtc;
  const movedMs = wallMs(elsewhere) - wallMs(inUtc);
  if (Math.abs(movedMs) <= GROWTH_MS) return inUtc;
  if (Math.abs(movedMs - OTHER_OFFSET_MS) <= GROWTH_MS) return `${inUtc}Z`;
  throw new EngineError("locked", "the rows changed while their type was being found out");
}

/** An instant must mean the same in both zones. */
export function timeLiteral(text: string): string {
  if (!text.endsWith("Z")) return literal(text);
  return `CONVERT_TZ(${literal(text.slice(0, -1))}, '+00:00', @@time_zone)`;
}

/**
 * As text, MySQL's TIMESTAMP, which is an instant, looks like its DATETIME, which has no zone.
 * Only the first follows the statement's zone, so an answer that holds either is asked for twice.
 */
export async function askMysql(
  send: (sql: string) => Promise<Row[]>,
  sql: string,
  limits: StatementLimits,
): Promise<Row[]> {
  const rows = await send(withSettings(sql, limits));
  if (rows.every((row) => row.every((cell) => Number.isNaN(wallMs(cell))))) return rows;
  const elsewhere = await send(withSettings(sql, limits, OTHER_ZONE));
  return rows.map((row, at) => row.map((cell, column) => withZone(cell, elsewhere[at]?.[column])));
}
