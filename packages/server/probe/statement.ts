import type { Cell, Database, Row, TableName } from "../database.js";
import { flag } from "./sql.js";

/** Prefixed, since ClickHouse confuses an alias with a column of the same name. */
const ALIASES = {
  name: "fk_name",
  tenant: "fk_tenant",
  group: "fk_group",
  asOf: "fk_as_of",
  newest: "fk_newest",
  count: "fk_count",
  lastLoadedAt: "fk_loaded_at",
  isText: "fk_is_text",
  policies: "fk_policies",
  isFolded: "fk_is_folded",
  isFailure: "fk_is_failure",
  failedAt: "fk_failed_at",
  isTable: "fk_is_table",
  mark: "fk_mark",
  clock: "fk_clock",
} as const;

type Field = keyof typeof ALIASES;

const FIELDS = Object.keys(ALIASES) as Field[];

export interface Select {
  /** On an engine with `asText`, each is text, so that any two can be joined by UNION. */
  fields: { [Name in Field]?: string | undefined };
  /** What follows the fields. */
  from: string;
}

/** One question's part of a statement. */
export interface Asked {
  selects: readonly Select[];
  /** Where the engine has `writeMarks`, this table gets a row with `isTable` and its `mark`. */
  marked?: TableName | undefined;
  /** Changes the whole statement, which is then its own. */
  wrap?: ((sql: string) => string) | undefined;
}

export type ProbeRow = { [Name in Field | "question"]?: Cell };

/** A select, with SQL for the number of its question, and the set of columns that it fills. */
interface Branch extends Select {
  question: string;
  set: number;
}

/** The marks come first, so that a write during a scan shows as a change next time. */
function marksOf(database: Database, all: readonly Asked[]): Branch[] {
  const places = all.flatMap(({ marked }, at) => (marked ? [{ marked, at }] : []));
  if (!database.writeMarks || places.length === 0) return [];
  const question = `(ARRAY[${places.map(({ at }) => at).join(",")}])[place]`;
  const from = `FROM (${database.writeMarks(places.map(({ marked }) => marked))}) AS marks`;
  return [{ question, set: 0, fields: { isTable: flag("TRUE"), mark: "mark" }, from }];
}

/** One statement for many questions. Each row says which it answers, and some have the server's clock. */
export function statementOf(
  database: Database,
  all: readonly Asked[],
): { sql: string; read: (row: Row) => ProbeRow } {
  // A time keeps its type only in a column that no other question fills.
  const setOf = (at: number): number => (database.asText ? 0 : at);
  // Each use of the clock has to be planned, so a batch asks for it in one row of its own.
  const isClockApart = database.probing === "batched" && all.length > 1;
  const clock = isClockApart ? undefined : database.clock;
  const branches = marksOf(database, all);
  if (isClockApart)
    branches.push({ question: "-1", set: 0, fields: { clock: database.clock }, from: "" });
  for (const [at, { selects }] of all.entries()) {
    for (const { fields, from } of selects)
      branches.push({ question: `${at}`, set: setOf(at), fields: { clock, ...fields }, from });
  }

  const columns = [...new Set(branches.map(({ set }) => set))].flatMap((set) =>
    FIELDS.filter((field) => branches.some((one) => one.set === set && one.fields[field])).map(
      (field) => ({ set, field, alias: `${ALIASES[field]}${set || ""}` }),
    ),
  );
  const union = branches.map(({ question, set, fields, from }, at) => {
    const list = columns.map(
      (one) => `${(one.set === set && fields[one.field]) || "NULL"} AS ${one.alias}`,
    );
    const select = `SELECT ${question} AS fk_question, ${list.join(", ")} ${from}`;
    return (at > 0 && all.length > 1 && database.planApart?.(select)) || select;
  });
  const sql = union.join(" UNION ALL ");
  return {
    sql: all[0]?.wrap?.(sql) ?? sql,
    read(row) {
      const named: ProbeRow = { question: row[0] ?? null };
      const own = setOf(Number(row[0]));
      for (const [at, { set, field }] of columns.entries())
        if (set === own) named[field] = row[at + 1] ?? null;
      return named;
    },
  };
}
