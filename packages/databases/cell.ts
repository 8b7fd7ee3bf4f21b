import type { Cell } from "../server/database.js";

/** A driver's value as a cell. Times are the engine's own business, and come first. */
export function toCell(value: unknown): Cell {
  if (value == null) return null;
  if (typeof value === "string" || typeof value === "number" || typeof value === "bigint") {
    return value;
  }
  if (typeof value === "boolean") return Number(value);
  const isBytes = value instanceof Uint8Array || value instanceof ArrayBuffer;
  return isBytes ? new TextDecoder().decode(value) : JSON.stringify(value);
}
