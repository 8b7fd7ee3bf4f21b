import type { Read } from "../../config/source-options.js";
import { enclose } from "../../probe/sql.js";
import { cannotRead, MISCONFIGURED } from "../../config/imported.js";
import type { DbtNode } from "./artifact.js";
import type { Declaration } from "./declaration.js";
import { fillThis, type Relation } from "./relation.js";

type Options = Record<string, unknown>;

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

/** These hold for a source wherever its reading comes from. */
const DESCRIPTIVE = [
  "label",
  "dependsOn",
  "syncedBy",
  "quietFor",
  "whenEmpty",
  "cacheTtl",
  "runbook",
];
/** dbt's result is the newest row of the whole table, which says nothing about these. */
const BEYOND_RESULTS = [
  "by",
  "expectGroups",
  "minRows",
  "tenantColumn",
  "tenantSetting",
  "perTenant",
  "failedAt",
];

/** A reading from `read`, with those of the node's options that go with one. */
function reading(read: Read, { options }: Declaration): Options {
  const kept = Object.entries(options).filter(([key]) => DESCRIPTIVE.includes(key));
  return { ...Object.fromEntries(kept), read };
}

function beyondResults({ options }: Declaration): string | undefined {
  if (String(options.table).includes("{tenant}")) return "a table for each tenant";
  if (options.quietFor !== undefined && !options.syncedBy) return "quietFor without syncedBy";
  return BEYOND_RESULTS.find((key) => options[key] !== undefined);
}

/** Whether dbt's own results say all that this node asks for. */
export function isAnsweredByDbt(declaration: Declaration): boolean {
  const { isCheckedByDbt, isModifiedTimeOnly, field, query, options } = declaration;
  const hasOwnTime = field || query || options.column || options.expression || options.query;
  return isCheckedByDbt && !beyondResults(declaration) && !(isModifiedTimeOnly && hasOwnTime);
}

/** The options of a node whose reading comes from dbt's results. */
export function resultOriginOf(declaration: Declaration, read: Read): Options {
  const wanted = beyondResults(declaration);
  if (!wanted)
    return reading(declaration.isModifiedTimeOnly ? MODIFIED_TIME_ONLY : read, declaration);
  const fix = `dbt's results cannot answer for ${wanted}; give database beside results.`;
  return reading(cannotRead("not-configured", { meaning: MISCONFIGURED, fix }), declaration);
}

/** The options of a node whose reading comes from its table. */
export function tableOriginOf(
  node: DbtNode,
  declaration: Declaration,
  relation: Relation,
): Options {
  if (node.config?.materialized === "ephemeral") return reading(NO_TABLE, declaration);
  const { options } = declaration;
  const [field, query, filter] = [declaration.field, declaration.query, declaration.filter].map(
    (sql) => (typeof sql === "string" ? fillThis(sql, relation) : sql),
  );
  const table = options.table ?? relation.table;
  if (options.query) return { table, ...options };

  /** Where the relation is no name, only a whole query can hold it. */
  function newest(time: { column: unknown } | { expression: unknown }): Options {
    const { column: _column, expression: _expression, where = filter, ...rest } = options;
    if (table) return { table, ...time, ...(where !== undefined && { where }), ...rest };
    const [sql] = Object.values(time);
    if (sql === "auto") return reading(NO_FIELD, declaration);
    // What is not text is passed on, to be refused.
    if (typeof sql !== "string" || (where && typeof where !== "string")) return { ...time, where };
    const rows =
      typeof where === "string" ? `${relation.sql} WHERE ${enclose(where)}` : relation.sql;
    return { query: `SELECT max${enclose(sql)} FROM ${rows}`, ...rest };
  }

  if (options.column) return newest({ column: options.column });
  if (options.expression) return newest({ expression: options.expression });
  if (/\{[{%]/.test(query ?? `${field} ${filter}`)) return reading(HAS_JINJA, declaration);
  // As in dbt, the filter does not apply to a query, and the field is SQL rather than a name.
  if (query) return { table, query, ...options };
  if (field) return newest({ expression: field });
  if (options.perTenant) return { table, ...options };
  return node.source_name ? reading(NO_FIELD, declaration) : newest({ column: "auto" });
}
