import type { Styled } from "./terminal.js";
import { printable, widthOf } from "./text.js";

/** One very long name overflows its own row instead of widening every row. */
const MAX_COLUMN_WIDTH = 48;

function textOf(cell: Styled = ""): string {
  return printable(typeof cell === "string" ? cell : cell[0]);
}

/** Lines with aligned columns. A column that is empty in every row is left out. */
export function layOutTable(
  head: readonly string[],
  rows: readonly (readonly Styled[])[],
): Styled[][] {
  const columns = head.flatMap((title, at) => {
    const width = rows.reduce((most, row) => Math.max(most, widthOf(textOf(row[at]))), 0);
    return width ? [{ at, width: Math.min(Math.max(width, title.length), MAX_COLUMN_WIDTH) }] : [];
  });
  return [head.map((title): Styled => [title, "dim"]), ...rows].map((row) => {
    const last = columns.findLastIndex(({ at }) => textOf(row[at]) !== "");
    return columns
      .slice(0, last + 1)
      .flatMap(({ at, width }) => [
        row[at] ?? "",
        " ".repeat(2 + Math.max(0, width - widthOf(textOf(row[at])))),
      ])
      .slice(0, -1);
  });
}
