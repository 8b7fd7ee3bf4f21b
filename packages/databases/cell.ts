import type { Cell } from "../server/database.js";

/** A driver's value as a cell. Times are the engine's own business, and come first. */
export function toCell(value: unknown): Cell {
  if (value == null) return null;
  if (typeof value === "string" || typeof value === "number" || typeof value === "bigint") {
    return value;
  }
  if (typeof value === "boolean") return Number(value);
  return value instanceof Uint8Array ? new TextDecoder().decode(value) : JSON.stringify(value);
}
