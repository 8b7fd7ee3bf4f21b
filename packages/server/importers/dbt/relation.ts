import type { TableName } from "../../database.js";
import type { DbtNode } from "./artifact.js";

/** The table that dbt would query. */
export interface Relation {
  table: TableName;
  /** As dbt writes it in SQL. */
  sql: string;
}

const PART = /"((?:[^"]|"")*)"|`([^`]*)`|\[([^\]]*)\]|([^.]+)/g;

/** What a database makes of a name without quotes. We always quote, so it is done here. */
function fold(name: string, adapter: string): string {
  if (adapter === "snowflake") return name.toUpperCase();
  return adapter === "postgres" || adapter === "redshift" ? name.toLowerCase() : name;
}

/** `relation_name` has the quoting resolved; this stands in where a manifest lacks it. */
function relationNameOf(node: DbtNode, adapter: string): string {
  const { database, schema, quoting } = node;
  const parts = { database, schema, identifier: node.identifier ?? node.alias ?? node.name };
  const quoted = Object.entries(parts).map(([key, name]) => {
    const isQuoted = quoting?.[key as keyof typeof parts] ?? adapter !== "snowflake";
    return name && isQuoted ? `"${name.replaceAll('"', '""')}"` : name;
  });
  return quoted.filter(Boolean).join(".");
}

export function relationOf(node: DbtNode, adapter: string, keepsDatabase: boolean): Relation {
  const name = node.relation_name || relationNameOf(node, adapter);
  const parts = [...name.matchAll(PART)].slice(keepsDatabase ? 0 : -2);
  return {
    table: parts.map(
      ([, double, back, bracket, bare]) =>
        double?.replaceAll('""', '"') ?? back ?? bracket ?? fold(bare!, adapter),
    ),
    sql: parts.map(([written]) => written).join("."),
  };
}
