import { cannotRead, MISCONFIGURED } from "../../config/imported.js";
import type { Read, SourceOptions } from "../../config/source-options.js";
import type { Database } from "../../database.js";
import { enclose } from "../../probe/sql.js";
import { checked } from "../written.js";
import type { DbtNode, Manifest } from "./artifact.js";
import { declarationOf, type Declaration, type Options } from "./declaration.js";
import { fillThis, relationOf, type Relation } from "./relation.js";

export interface Project {
  manifest: Manifest;
  database: Database | undefined;
  databaseNames: ReadonlyMap<string, string>;
  /** Set where dbt's results are given. */
  readResult: ((uniqueId: string) => Read) | undefined;
}

const NO_FIELD = cannotRead("no-time-column", {
  fix: "This dbt source has no loaded_at_field; add one.",
});
const NO_TABLE = cannotRead("not-found", {
  fix: "This dbt model is ephemeral, so it has no table to check; put its limit on a model that has.",
});
const HAS_JINJA = cannotRead("not-configured", {
  meaning: MISCONFIGURED,
  fix: "The SQL that dbt has for it holds Jinja, which only dbt can render; read it from dbt's own results.",
});
const MODIFIED_TIME_ONLY = cannotRead("modified-time-only", {
  fix: "Without loaded_at_field, dbt reports a time that also moves on DDL and compaction; set loaded_at_field in dbt.",
});

/** The options that hold for a source wherever its reading comes from. */
const DESCRIPTIVE = /^(label|runbook|dependsOn|syncedBy|quietFor|whenEmpty|cacheTtl)$/;
/** dbt's result is the newest row of the whole table, which says nothing about these. */
const BEYOND_RESULTS = /^(by|expectGroups|minRows|tenantColumn|tenantSetting|perTenant|failedAt)$/;

function beyondResults(options: Options): string | undefined {
  if (String(options.table).includes("{tenant}")) return "a table for each tenant";
  if (options.quietFor !== undefined && !options.syncedBy) return "quietFor without syncedBy";
  return Object.keys(options).find((key) => BEYOND_RESULTS.test(key));
}

/** Whether dbt's own results say all that a node asks for. */
function isAnsweredByDbt({ result, sql, options }: Declaration): boolean {
  if (result === "none" || beyondResults(options)) return false;
  const times = [sql.expression, sql.query, options.column, options.expression, options.query];
  return result === "newest-row" || !times.some(Boolean);
}

function fromResults({ result, options }: Declaration, read: Read): Read {
  const wanted = beyondResults(options);
  if (!wanted) return result === "modified-time" ? MODIFIED_TIME_ONLY : read;
  const fix = `dbt's results cannot answer for ${wanted}; give database beside results.`;
  return cannotRead("not-configured", { meaning: MISCONFIGURED, fix });
}

/** What our own options leave for dbt's SQL to say. Undefined where neither names a time. */
function sqlOf({ sql, options }: Declaration, node: DbtNode): Options | undefined {
  const filter = options.where === undefined ? { where: sql.where } : {};
  if (options.query) return {};
  if (options.column || options.expression) return filter;
  // As in dbt, the filter does not apply to a query, and the field is SQL rather than a name.
  if (sql.query) return { query: sql.query };
  if (sql.expression) return { expression: sql.expression, ...filter };
  if (options.perTenant) return {};
  return node.source_name ? undefined : { column: "auto", ...filter };
}

/** Where the relation is no name, only a whole query can hold it. */
function asQuery(options: Options, relation: Relation): Options | Read {
  const { column, expression, where = "", ...rest } = options;
  const time = column ?? expression;
  if (time === "auto") return NO_FIELD;
  // What is not text is passed on, to be refused.
  if (typeof time !== "string" || typeof where !== "string") return options;
  const rows = where ? `${relation.sql} WHERE ${enclose(where)}` : relation.sql;
  return { query: `SELECT max${enclose(time)} FROM ${rows}`, ...rest };
}

/** The options that read a node's table, or a `read` that says why none can. */
function fromTable(declaration: Declaration, node: DbtNode, relation: Relation): Options | Read {
  if (node.config.materialized === "ephemeral") return NO_TABLE;
  const sql = sqlOf(declaration, node);
  if (!sql) return NO_FIELD;
  const options = { ...sql, ...declaration.options };
  for (const [key, given] of Object.entries(sql)) {
    if (typeof given !== "string") continue;
    const filled = fillThis(given, relation);
    if (/\{[{%]/.test(filled)) return HAS_JINJA;
    options[key] = filled;
  }
  return (options.table ?? relation.table) ? options : asQuery(options, relation);
}

/** Each of dbt's sources gives one. A model gives one only if it says something of its freshness. */
export function sourceOf(node: DbtNode, project: Project): SourceOptions | undefined {
  const { manifest, database, databaseNames, readResult } = project;
  const declaration = declarationOf(node, manifest);
  const options = Object.entries(declaration.options);
  const isSilent = declaration.sla === undefined && options.length === 0;
  if (isSilent && !node.uniqueId.startsWith("source.")) return undefined;

  const relation = relationOf(node, manifest.metadata.adapter_type, databaseNames);
  const origin =
    readResult && (!database || isAnsweredByDbt(declaration))
      ? fromResults(declaration, readResult(node.uniqueId))
      : fromTable(declaration, node, relation);
  const descriptive = Object.fromEntries(options.filter(([key]) => DESCRIPTIVE.test(key)));
  return checked("The freshness of this dbt node", {
    sla: isSilent ? "none" : declaration.sla,
    owner: declaration.owner,
    // Every source has its table, for whoever gives it another origin.
    table: relation.table,
    ...(database && { database }),
    ...(typeof origin === "function" ? { ...descriptive, read: origin } : origin),
  });
}
