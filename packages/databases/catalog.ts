import type { ColumnInfo, IndexInfo, Row, TableInfo } from "../server/database.js";

/** The first pattern that fits a type's name gives its kind. */
export type Kinds = readonly (readonly [RegExp, ColumnInfo["kind"]])[];

export function kindOf(type: unknown, kinds: Kinds): ColumnInfo["kind"] {
  return kinds.find(([pattern]) => pattern.test(String(type)))?.[1] ?? "other";
}

function holdsOf(type: string): Pick<ColumnInfo, "holds"> {
  if (/^uuid$/i.test(type)) return { holds: "uuids" };
  // MySQL drops the zeros from the text of a column that is also compared with a number.
  if (type.endsWith(" zerofill")) return { holds: "anything" };
  return /^(int[248]|integer|smallint|bigint)$/i.test(type) ? { holds: "integers" } : {};
}

/** Reads rows of name, type, and whether an index starts with the column (1, 0 or null). */
export function toColumns(rows: readonly Row[], kinds: Kinds): ColumnInfo[] {
  return rows.map(([name, type, indexed]) => ({
    name: String(name),
    kind: kindOf(type, kinds),
    indexed: indexed == null ? null : Number(indexed) > 0,
    ...holdsOf(String(type)),
  }));
}

/** Reads rows of name, whether it is a view (1 or 0), and comment. */
export function toTables(rows: readonly Row[], schema: string | undefined): TableInfo[] {
  return rows.map(([name, isView, comment]) => ({
    name: schema === undefined ? [String(name)] : [schema, String(name)],
    isView: Number(isView) > 0,
    comment: comment ? String(comment) : null,
  }));
}

/** Reads rows of an index's name and one of its columns, which are in the index's order. */
export function toIndexes(rows: readonly Row[]): IndexInfo[] {
  const indexes = new Map<unknown, (string | null)[]>();
  for (const [index, column] of rows) {
    indexes.set(index, [...(indexes.get(index) ?? []), column == null ? null : String(column)]);
  }
  return [...indexes].map(([name, columns]) => ({ name: String(name), columns }));
}

/** A condition: a column of the catalog is one of these names, in any case. */
export function isAmong(
  column: string,
  names: readonly string[],
  literal: (text: string) => string,
): string {
  return `lower(${column}) IN (${names.map((name) => `lower(${literal(name)})`).join(", ")})`;
}
