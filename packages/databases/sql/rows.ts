import type { Cell, Row } from "../../server/database.js";
import { toCell } from "../cell.js";
import { hasMethods } from "../client.js";
import { EngineError } from "../failure.js";
import { givesRows } from "../statement.js";

function mistake(advice: string): EngineError {
  return new EngineError("query-failed", `sqlEngine's query ${advice}`);
}

function cellOf(value: unknown): Cell {
  // Such as Prisma's Decimal.
  if (typeof value === "object" && hasMethods<{ toFixed(): string }>(value, "toFixed")) {
    return value.toFixed();
  }
  if (!(value instanceof Date)) return toCell(value);
  throw mistake("gave a Date, whose zone cannot be known; have the driver leave text as text");
}

function valuesOf(row: unknown, names: readonly string[] | undefined): unknown[] {
  if (Array.isArray(row)) return row;
  if (typeof row !== "object" || row === null) throw mistake("must give arrays or objects as rows");
  if (!names) return Object.values(row);
  // Engines differ in the case that they give a name.
  const byName = new Map(Object.entries(row).map(([key, value]) => [key.toLowerCase(), value]));
  return names.map((name) => {
    if (byName.has(name.toLowerCase())) return byName.get(name.toLowerCase());
    throw mistake(
      `gave a row without its column ${name}; return the rows as the driver gives them`,
    );
  });
}

/** Reads what the app's function gave. `names` are the columns, where the statement has any. */
export function parseRows(rows: unknown, sql: string, names: readonly string[] | undefined): Row[] {
  if (!givesRows(sql)) return [];
  if (!Array.isArray(rows)) throw mistake("must give an array of rows, such as result.rows");
  return rows.map((row: unknown) => valuesOf(row, names).map(cellOf));
}
