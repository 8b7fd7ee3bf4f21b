import type { Cell } from "../database.js";
import { parseTimestamp } from "../time/timestamp.js";

/** For comparing two values of one column, so their zone does not matter. NaN for what is no time. */
export function orderOf(value: Cell | undefined): number {
  const read = parseTimestamp(value ?? null, "UTC");
  return "asOfMs" in read ? read.asOfMs : NaN;
}

function extreme(values: readonly (Cell | undefined)[], sign: 1 | -1): Cell {
  const given = values.filter((value) => value != null);
  if (given.length < 2) return given[0] ?? null;
  const ranked = given.map((value) => ({ value, rank: sign * orderOf(value) }));
  return ranked.reduce((best, one) =>
    one.rank > best.rank || Number.isNaN(best.rank) ? one : best,
  ).value;
}

export function latest(values: readonly (Cell | undefined)[]): Cell {
  return extreme(values, 1);
}

export function earliest(values: readonly (Cell | undefined)[]): Cell {
  return extreme(values, -1);
}
