import type { Catalog, Dialect, Failure, LogWriter, TableName } from "../../server/database.js";
import { toColumns, toIndexes, toTables, type Kinds } from "../catalog.js";
import { classifyWith, loginRefusedWith } from "../failure.js";
import { logCreators, logValues, upsertOnConflict } from "../log.js";
import { doubleQuote, singleQuote, singleQuoteEscaped, truncate } from "../quoting.js";
import { explain } from "./explain.js";

/** An `E` string reads the same whatever `standard_conforming_strings` is. */
export function literal(text: string): string {
  return text.includes("\\") ? `E${singleQuoteEscaped(text)}` : singleQuote(text);
}

/** Our own SQLSTATE, for a `tenantSetting` that the session has never held. */
export const SETTING_IS_NEW = "FK001";

const FAILURES: readonly (readonly [RegExp, Failure])[] = [
  [/^(42P01|42703|3F000)$/, "not-found"],
  [/^(55P03|40P01|40001)$/, "locked"],
  [/^(57014|QUERY_TIMEOUT)$/, "timeout"],
  [/^(08...|28...|3D000|53300|57P0.)$/, "unreachable"],
  [new RegExp(`^${SETTING_IS_NEW}$`), "no-tenant"],
  // Any other SQLSTATE. None starts with E, as Node's EPIPE does.
  [/^[0-9A-DF-Z][0-9A-Z]{4}$/, "query-failed"],
];

export const classify = classifyWith(
  ({ code }) => FAILURES.find(([pattern]) => pattern.test(String(code)))?.[1] ?? "unreachable",
);

function fixFor(error: unknown): string | undefined {
  if (classify(error) !== "no-tenant") return undefined;
  return "A check would turn this setting from NULL into '' for your own queries on its connection. Have your policies, views, defaults and functions read it as nullif(current_setting(…, true), ''). Or make '' its default, with ALTER ROLE … SET or with -c in the connection's options; or give this source a pg Pool that goes through no pooler.";
}

export const login = loginRefusedWith(
  ({ code, message }) =>
    /^28...$/.test(String(code)) ||
    // PgBouncer has one code for all of its errors.
    (code === "08P01" && String(message).includes("authentication failed")),
);

const log: LogWriter = {
  ...logCreators({
    name: "text",
    loadedAt: "timestamptz NOT NULL",
    asOf: "timestamptz",
    hasKey: true,
  }),
  // Postgres drops the offset of a literal that goes into a column without a zone.
  upsert: (run, table, entry) => run(upsertOnConflict(table, logValues(entry, literal))),
};

const KINDS: Kinds = [
  [/^timestamptz$/, "instant"],
  [/^timestamp$/, "local"],
  [/^date$/, "date"],
  [/^(int[248]|float[48]|numeric)$/, "number"],
  [/^(text|varchar|bpchar|citext)$/, "text"],
];

export const relationOf = (table: readonly string[]): string =>
  `to_regclass(${literal(table.map(doubleQuote).join("."))})`;

/** Of `pg_index`: only a whole, valid B-tree answers max() without a scan. */
const IS_SORTED =
  "indisvalid AND indpred IS NULL AND pg_index_column_has_property(indexrelid, 1, 'orderable')";

// A first check waits for the columns and indexes, so those have subqueries: joins take long to plan.
const catalog: Catalog = {
  async columns(run, table) {
    const ownType = "(SELECT typname FROM pg_type WHERE oid = atttypid)";
    const baseType = `(SELECT typname FROM pg_type
      WHERE oid = (SELECT typbasetype FROM pg_type WHERE oid = atttypid))`;
    const indexCount = `(SELECT count(*) FROM pg_index
      WHERE indrelid = attrelid AND indkey[0] = attnum AND ${IS_SORTED})`;
    // A view shows no index of its own.
    const rows = await run(
      `SELECT attname, coalesce(${baseType}, ${ownType}),
         (SELECT ${indexCount} FROM pg_class WHERE oid = attrelid AND relkind NOT IN ('v', 'f'))
       FROM pg_attribute WHERE attrelid = ${relationOf(table)} AND attnum > 0 AND NOT attisdropped
       ORDER BY attnum`,
    );
    return toColumns(rows, KINDS);
  },

  async indexes(run, table) {
    // The options 0 and 3 are ASC and DESC, each with NULL where `ORDER BY` puts it.
    const isInOwnOrder = `attcollation = indcollation[place] AND indoption[place] IN (0, 3)
      AND (SELECT opcdefault FROM pg_opclass WHERE oid = indclass[place])`;
    const rows = await run(
      `SELECT CAST(indexrelid AS text),
         (SELECT attname FROM pg_attribute
          WHERE attrelid = indrelid AND attnum = indkey[place] AND ${isInOwnOrder})
       FROM pg_index CROSS JOIN generate_series(0, indnkeyatts - 1) AS place
       WHERE indrelid = ${relationOf(table)} AND ${IS_SORTED} ORDER BY indexrelid, place`,
    );
    return toIndexes(rows);
  },

  async countReplicas(run) {
    // Only a logical sender has a database; it feeds a pipeline as often as a copy. The two tools take backups.
    const [[count] = []] = await run(
      `SELECT count(*) FROM pg_stat_replication r JOIN pg_stat_activity a USING (pid)
       WHERE a.datid IS NULL AND r.application_name NOT IN ('pg_basebackup', 'pg_receivewal')`,
    );
    return Number(count);
  },

  async policyColumns(run, table) {
    const rows = await run(
      `SELECT DISTINCT a.attname FROM pg_class c
       LEFT JOIN pg_depend d
         ON d.classid = 'pg_policy'::regclass AND d.refobjid = c.oid AND d.refobjsubid > 0
       LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = d.refobjsubid
       WHERE c.oid = ${relationOf(table)} AND row_security_active(c.oid)`,
    );
    return rows.length > 0 ? rows.flatMap(([name]) => (name == null ? [] : [String(name)])) : null;
  },

  views: (run, schema, names) =>
    run(
      `SELECT relname, pg_get_viewdef(oid) FROM pg_class
       WHERE relkind = 'v' AND oid IN (${names.map((name) => relationOf([...schema, name])).join(", ")})`,
    ),

  async tables(run, schema) {
    const rows = await run(
      `SELECT c.relname, (c.relkind = 'v')::int, obj_description(c.oid, 'pg_class')
       FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
       WHERE n.nspname = ${schema === undefined ? "current_schema()" : literal(schema)}
         AND c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
       ORDER BY c.relname`,
    );
    return toTables(rows, schema);
  },
};

/**
 * The session's zone, or else the one that it began with: either may be the zone of whoever writes.
 * A client that names a zone as it connects hides the server's, which then shows only in that of the log.
 */
function serverZone(): string {
  return `(SELECT CASE WHEN setting !~* '^(Etc/)?(UTC|GMT)$' THEN setting
    WHEN source = 'client' THEN current_setting('log_timezone') ELSE reset_val END
    FROM pg_settings WHERE name = 'TimeZone')`;
}

/**
 * The counts trail a commit by up to some seconds, and a truncation shows in the file. They miss the
 * writes to partitions and children, and stay at 0 on a standby and where shards hold the rows.
 */
function writeMarks(tables: readonly TableName[]): string {
  const names = tables.map(
    (table) => `"${table.map(doubleQuote).join(".").replace(/["\\]/g, "\\$&")}"`,
  );
  const ids = `${literal(`{${names.join(",")}}`)}::regclass[]`;
  const writes = ["inserted", "updated", "deleted"].map(
    (kind) => `pg_stat_get_tuples_${kind}(oid)`,
  );
  const isCounted =
    "NOT relhassubclass AND NOT pg_is_in_recovery() AND current_setting('track_counts')::bool";
  const mark = `CASE WHEN ${isCounted} THEN relfilenode || ':' || nullif(${writes.join(" + ")}, 0) END`;
  return `SELECT place,
    (SELECT coalesce(${mark}, '') FROM pg_class WHERE oid = id AND relkind IN ('r', 'p', 'm')) AS mark
    FROM unnest(${ids}) WITH ORDINALITY AS asked (id, place)`;
}

/** It lasts until its transaction ends, so only an engine that makes one can use it. */
export const IN_UTC = "SELECT set_config('TimeZone', 'UTC', true) AS zone";

const castToText = (sql: string): string => `CAST(${sql} AS text)`;

export const dialect = {
  engine: "postgres",
  quote: doubleQuote,
  literal,
  classify,
  fixFor,
  login,
  asText: castToText,
  castToText,
  exactText: (sql) => `${castToText(sql)} COLLATE "C"`,
  // By oid, which costs no look-up: text, char and varchar.
  isText: (sql) => `pg_typeof(${sql}) = ANY ('{25,1042,1043}')`,
  textToTimeExample: "CAST(x AS timestamptz)",
  timeLiteral: literal,
  clock: "(to_json(now()) #>> '{}')",
  serverZone,
  resolveName: (name) => truncate(name, 63),
  planApart: (select) => `(${select} OFFSET 0)`,
  seeking: "correlated",
  hasLateral: true,
  writeMarks,
  catalog,
  explain,
  log,
} satisfies Dialect;
