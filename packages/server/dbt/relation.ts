import type { TableName } from "../database.js";
import type { DbtNode } from "./artifact.js";

const PART = /"((?:[^"]|"")*)"|`([^`]*)`|\[([^\]]*)\]|([^.]+)/g;

/** What a database makes of a name without quotes. We always quote, so it is done here. */
function fold(name: string, adapter: string): string {
  if (adapter === "snowflake") return name.toUpperCase();
  return adapter === "postgres" || adapter === "redshift" ? name.toLowerCase() : name;
}

/** The table that dbt would query, part by part. `relation_name` has the quoting resolved. */
export function tableOf(node: DbtNode, adapter: string): TableName {
  if (node.relation_name) {
    return Array.from(
      node.relation_name.matchAll(PART),
      ([, double, back, bracket, bare]) =>
        double?.replaceAll('""', '"') ?? back ?? bracket ?? fold(bare!, adapter),
    );
  }
  const { database, schema, quoting } = node;
  const parts = { database, schema, identifier: node.identifier ?? node.alias ?? node.name };
  return Object.entries(parts).flatMap(([key, name]) => {
    const isQuoted = quoting?.[key as keyof typeof parts] ?? adapter !== "snowflake";
    return name ? [isQuoted ? name : fold(name, adapter)] : [];
  });
}
