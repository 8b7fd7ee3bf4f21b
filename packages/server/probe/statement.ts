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

export type ProbeRow = { [Name in Field | "question" | "clock"]?: Cell };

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

/** One statement for many questions. Each row says which it answers, and has the server's clock. */
export function statementOf(
  database: Database,
  all: readonly Asked[],
): { sql: string; read: (row: Row) => ProbeRow } {
  // A time keeps its type only in a column that no other question fills.
  const setOf = (at: number): number => (database.asText ? 0 : at);
  const branches = marksOf(database, all);
  for (const [at, { selects }] of all.entries())
    for (const select of selects) branches.push({ ...select, question: `${at}`, set: setOf(at) });

  const sets = [...new Set(branches.map(({ set }) => set))];
  const columns = sets.flatMap((set) =>
    FIELDS.filter((field) => branches.some((one) => one.set === set && one.fields[field])).map(
      (field) => ({ set, field, alias: `${ALIASES[field]}${set || ""}` }),
    ),
  );
  const union = branches.map(({ question, set, fields, from }) => {
    const list = columns.map(
      (one) => `${(one.set === set && fields[one.field]) || "NULL"} AS ${one.alias}`,
    );
    return `SELECT ${question} AS fk_question, ${list.join(", ")} ${from}`;
  });
  const outer = ["fk_question", ...columns.map(({ alias }) => alias), database.clock].filter(
    Boolean,
  );
  const sql = `SELECT ${outer.join(", ")} FROM (${union.join(" UNION ALL ")}) AS probes`;
  return {
    sql: all[0]?.wrap?.(sql) ?? sql,
    read(row) {
      const named: ProbeRow = { question: row[0] ?? null, clock: row[columns.length + 1] ?? null };
      const own = setOf(Number(row[0]));
      columns.forEach(({ set, field }, at) => set === own && (named[field] = row[at + 1] ?? null));
      return named;
    },
  };
}
