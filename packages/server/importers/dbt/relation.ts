import type { TableName } from "../../database.js";
import type { DbtNode } from "./artifact.js";

/** What dbt would query. */
export interface Relation {
  /** Unset where it is not a name, but a call such as `read_csv(…)` or a subquery. */
  table: TableName | undefined;
  /** As dbt writes it in SQL. */
  sql: string;
  parts: Record<(typeof PARTS)[number], string | null | undefined>;
}

const PARTS = ["database", "schema", "identifier"] as const;
const PART = /"((?:[^"]|"")*)"|`([^`]*)`|\[([^\]]*)\]|([^."`[\]()']+)/g;
/** DuckDB reads a file under its path, quoted as text or as a name alike. */
const FILE = /^'((?:[^']|'')*)'$/;

/** Their names have a schema and a table, whatever dbt has in `database`. */
const TWO_PART_ADAPTERS = ["sqlite", "mysql", "mysql5", "mariadb", "clickhouse"];

/** What a database makes of a name without quotes. We always quote, so it is done here. */
function fold(name: string, adapter: string): string {
  if (adapter === "snowflake") return name.toUpperCase();
  return adapter === "postgres" || adapter === "redshift" ? name.toLowerCase() : name;
}

const doubleQuote = (name: string): string => `"${name.replaceAll('"', '""')}"`;

/** `relation_name` has the quoting resolved; this stands in where a manifest lacks it. */
function relationNameOf({ quoting }: DbtNode, parts: Relation["parts"], adapter: string): string {
  return PARTS.flatMap((key) => {
    const name = parts[key];
    if (!name) return [];
    return (quoting?.[key] ?? adapter !== "snowflake") ? doubleQuote(name) : name;
  }).join(".");
}

/**
 * A table keeps its database, so that one of the same name in the connection's cannot pass for it.
 * `databaseNames` gives the name that a database has on the connection, where that differs.
 */
export function relationOf(
  node: DbtNode,
  adapter: string,
  databaseNames: ReadonlyMap<string, string>,
): Relation {
  const renamed = databaseNames.get(node.database ?? "");
  const identifier = node.identifier ?? node.alias ?? node.name;
  const parts = { database: renamed ?? node.database, schema: node.schema, identifier };
  const sql = node.relation_name || relationNameOf(node, parts, adapter);
  const file = FILE.exec(sql)?.[1];
  if (file) return { table: [file.replaceAll("''", "'")], sql, parts };

  const all = [...sql.matchAll(PART)].map(([written, double, back, bracket, bare = ""]) => ({
    written,
    name: double?.replaceAll('""', '"') ?? back ?? bracket ?? fold(bare, adapter),
  }));
  if (all.map(({ written }) => written).join(".") !== sql) return { table: undefined, sql, parts };

  const names = TWO_PART_ADAPTERS.includes(adapter) ? all.slice(-2) : all;
  if (renamed && names.length === 3) {
    names[0] = {
      name: renamed,
      written: sql.startsWith("`") ? `\`${renamed}\`` : doubleQuote(renamed),
    };
  }
  return {
    table: names.map(({ name }) => name),
    sql: names.map(({ written }) => written).join("."),
    parts,
  };
}

/** Fills in `{{ this }}` and its parts. Any other Jinja stays. */
export function fillThis(sql: string, { sql: whole, parts }: Relation): string {
  const values = { ...parts, name: parts.identifier, table: parts.identifier, whole };
  return sql.replace(
    /\{\{-?\s*this(?:\.(database|schema|identifier|name|table))?\s*-?\}\}/g,
    (jinja, part: keyof typeof values = "whole") => values[part] ?? jinja,
  );
}
