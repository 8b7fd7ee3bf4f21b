import type {
  Catalog,
  Dialect,
  LogWriter,
  Row,
  RunQuery,
  TableName,
} from "../../server/database.js";
import { isAmong, toColumns, toIndexes, toTables, type Kinds } from "../catalog.js";
import { classifyWith } from "../failure.js";
import { logCreators, logValues, STORED, upsertOnConflict, wallClock } from "../log.js";
import { backQuote, foldCase, singleQuote } from "../quoting.js";

/** The codes that say nothing against the statement itself. */
const CODES: Record<number, string> = {
  5: "BUSY",
  6: "LOCKED",
  10: "IOERR",
  11: "CORRUPT",
  14: "CANTOPEN",
  26: "NOTADB",
};

export const classify = classifyWith(({ code, errcode, message }) => {
  // node:sqlite gives SQLite's code as a number, whose low byte is the kind.
  const name =
    typeof errcode === "number"
      ? CODES[errcode & 0xff]
      : /^SQLITE_([A-Z]+)/.exec(String(code))?.[1];
  if (name === "BUSY" || name === "LOCKED") return "locked";
  // Deno's node:sqlite leaves the number out of an error from `exec`.
  if (!name && message === "database is locked") return "locked";
  if (name && Object.values(CODES).includes(name)) return "unreachable";
  const isMissing = /^(SQLITE_ERROR: )*(no such (table|column)|unknown database)/.test(
    String(message),
  );
  return isMissing ? "not-found" : "query-failed";
});

/** Pipelines store text with or without an offset, or epoch numbers; each is compared in kind. */
function isKept(asOf: string, keepUntil: string): string {
  const between = (value: string, form: (time: string) => string) =>
    `${value} BETWEEN ${form(asOf)} AND ${form(keepUntil)}`;
  const instant = (time: string) => `julianday(${singleQuote(time)})`;
  const local = (time: string) => instant(wallClock(time));
  const epochs = [0.001, 1, 1000, 1_000_000].map((perMs) =>
    between(`${STORED} + 0`, (time) => String(Date.parse(time) * perMs)),
  );
  return `CASE WHEN ${STORED} NOT GLOB '*[^0-9.]*' THEN ${epochs.join(" OR ")}
    WHEN ${STORED} GLOB '*Z' OR ${STORED} GLOB '*[+-][0-9][0-9]:[0-9][0-9]'
    THEN ${between(`julianday(${STORED})`, instant)}
    ELSE ${between(`julianday(${STORED})`, local)} END`;
}

const log: LogWriter = {
  ...logCreators({ name: "TEXT", loadedAt: "TEXT NOT NULL", asOf: "TEXT", hasKey: true }),
  upsert(run, table, entry) {
    const values = logValues(entry, singleQuote);
    const kept = entry.keepUntil === null ? "0" : isKept(entry.asOf, entry.keepUntil);
    const newest = `CASE WHEN ${kept} THEN ${STORED} ELSE ${values.asOf} END`;
    return run(upsertOnConflict(table, values, newest));
  },
};

/** A declared type is only a hint, and a column with none can hold anything. */
const KINDS: Kinds = [
  [/timestamptz|with time zone/i, "instant"],
  [/timestamp|datetime/i, "local"],
  [/^date$/i, "date"],
  [/int|real|floa|doub|num|dec/i, "number"],
  [/char|clob|text|string|^(any)?$/i, "text"],
];

/** The last argument of a pragma's function, where the table names its schema. */
function schemaArgument(table: TableName): string {
  return table.length > 1 ? `, ${singleQuote(table.at(-2) ?? "")}` : "";
}

function masterOf(table: TableName): string {
  return `${table.length > 1 ? `${backQuote(table.at(-2) ?? "")}.` : ""}sqlite_master`;
}

/** No pragma gives a column's collation. It shows in how many of some texts a UNION takes for the same. */
async function hasCollation(
  run: RunQuery,
  table: TableName,
  column: string,
  collation: string,
): Promise<boolean> {
  const distinct = (collate: string): string =>
    `(SELECT count(*) FROM (SELECT ${backQuote(column)} ${collate} FROM ${table.map(backQuote).join(".")}
      WHERE 0 UNION VALUES ('a'), ('A'), ('a '), ('a  ')))`;
  const [[isSame] = []] = await run(
    `SELECT ${distinct("")} = ${distinct(`COLLATE ${backQuote(collation)}`)}`,
  );
  return Number(isSame) === 1;
}

const catalog: Catalog = {
  async columns(run, table) {
    const name = singleQuote(table.at(-1) ?? "");
    const schema = schemaArgument(table);
    // An INTEGER PRIMARY KEY is the table's own order, and is in no list of indexes.
    const rows = await run(
      `SELECT c.name, c.type,
         CASE WHEN NOT EXISTS (SELECT 1 FROM ${masterOf(table)}
           WHERE type = 'view' AND name = ${name} COLLATE NOCASE)
         THEN c.pk = 1 OR EXISTS (
           SELECT 1 FROM pragma_index_list(${name}${schema}) i, pragma_index_info(i.name${schema}) k
           WHERE NOT i.partial AND k.seqno = 0 AND k.name = c.name) END
       FROM pragma_table_xinfo(${name}${schema}) c WHERE c.hidden <> 1 ORDER BY c.cid`,
    );
    // A view gives BLOB for a column that has no type.
    const declared = rows.map(([column = null, type = null, indexed = null]) => [
      column,
      indexed === null && type === "BLOB" ? "" : type,
      indexed,
    ]);
    return toColumns(declared, KINDS).map((column, at) =>
      /char|clob|text|int/i.test(String(rows[at]?.[1])) ? column : { ...column, holds: "anything" },
    );
  },

  async indexes(run, table) {
    const name = singleQuote(table.at(-1) ?? "");
    const schema = schemaArgument(table);
    // An index has its columns' collations unless it names one. A constraint's SQL is its table's.
    const rows = await run(
      `SELECT i.name, k.name, CASE WHEN NOT EXISTS (SELECT 1 FROM ${masterOf(table)}
           WHERE name = CASE i.origin WHEN 'c' THEN i.name ELSE ${name} END COLLATE NOCASE
             AND sql NOT LIKE '%collate%')
         THEN k.coll END
       FROM pragma_index_list(${name}${schema}) i, pragma_index_xinfo(i.name${schema}) k
       WHERE k.key AND NOT i.partial ORDER BY i.name, k.seqno`,
    );
    const usable: Row[] = [];
    for (const [index = null, column = null, collation] of rows) {
      const isOther =
        column && collation && !(await hasCollation(run, table, `${column}`, `${collation}`));
      usable.push([index, isOther ? null : column]);
    }
    return toIndexes(usable);
  },

  views: (run, schema, names) =>
    run(
      `SELECT name, sql FROM ${backQuote(schema.at(-1) ?? "main")}.sqlite_master
       WHERE type = 'view' AND ${isAmong("name", names, singleQuote)}`,
    ),

  async tables(run, schema) {
    const rows = await run(
      `SELECT name, type = 'view', NULL FROM ${backQuote(schema ?? "main")}.sqlite_master
       WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY name`,
    );
    return toTables(rows, schema);
  },
};

export const dialect = {
  engine: "sqlite",
  // In double quotes, SQLite would read a misspelt column as a string.
  quote: backQuote,
  literal: singleQuote,
  classify,
  castToText: (sql) => `CAST(${sql} AS TEXT)`,
  exactText: (sql) => `CAST(${sql} AS TEXT) COLLATE BINARY`,
  textToTimeExample: "unixepoch(x), once the text is stored as 2026-09-30 10:00",
  isText: (sql) => `typeof(${sql}) = 'text'`,
  timeLiteral: singleQuote,
  clock: "strftime('%Y-%m-%dT%H:%M:%fZ', 'now')",
  asTable: (sql, column) => `(WITH fk_query(${column}) AS ${sql} SELECT * FROM fk_query LIMIT 2)`,
  resolveName: foldCase,
  seeking: "correlated",
  // Without statistics, any index on a column of `where` looks as good.
  rare: (condition) => `likelihood(${condition}, 0.0)`,
  mixesTypes: true,
  catalog,
  log,
} satisfies Dialect;
