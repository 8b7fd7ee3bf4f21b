import * as v from "valibot";
import type { Database } from "../../database.js";
import { cannotRead, checked, type Imported } from "../imported.js";
import { callback, ConfigError, parseOptions, strictOptions } from "../../config/options.js";
import { databaseOption, type SourceOptions } from "../../config/source-options.js";
import { identify, type DbtNode, type Manifest } from "./artifact.js";
import { declarationOf, type Declaration } from "./declaration.js";
import { assignIds } from "./ids.js";
import { ancestorsOf } from "./lineage.js";
import { relationOf, type Relation } from "./relation.js";
import { createResultReader, type LoadResults } from "./results.js";

export interface DbtOptions {
  /** Gives the parsed `sources.json`, and is called again as readings expire. Nothing is probed. */
  results?: LoadResults;
  /** With `results`: where to probe what dbt does not check, such as a model with a limit in `meta`. */
  database?: Database;
}

/** Spread it into `createFreshness`. */
export interface DbtImport {
  sources: Imported<SourceOptions>;
  dashboards: Imported<string[]>;
}

const optionsSchema = strictOptions({
  results: v.optional(
    callback<LoadResults>("give a function that returns the parsed sources.json"),
  ),
  database: v.optional(databaseOption),
});

const NO_FIELD = cannotRead(
  "no-time-column",
  "This dbt source has no loaded_at_field. Add one, or read it from dbt's own results.",
);
const NO_TABLE = cannotRead(
  "not-found",
  "This dbt model is ephemeral, so it has no table to check.",
);
const HAS_JINJA = cannotRead(
  "not-configured",
  "The SQL that dbt has for this source holds Jinja, which only dbt can render. Read it from dbt's own results.",
);

/** The options that say where a node's reading comes from when it is probed. */
function probeOf(
  node: DbtNode,
  declaration: Declaration,
  { table, sql }: Relation,
): Record<string, unknown> {
  if (node.config?.materialized === "ephemeral") return { read: NO_TABLE };
  const { field, filter, options } = declaration;
  const where = filter && { where: filter };
  if (options.column || options.expression) return { table, ...where, ...options };
  if (options.query) return { table, ...options };

  const query = declaration.query?.replace(/\{\{-?\s*this\s*-?\}\}/g, () => sql);
  if (/\{[{%]/.test(query ?? `${field} ${filter}`)) return { read: HAS_JINJA };
  // As in dbt, the filter does not apply to a query, and the field is SQL rather than a name.
  if (query) return { table, query, ...options };
  if (field) return { table, expression: field, ...where, ...options };
  return node.source_name ? { read: NO_FIELD } : { table, column: "auto", ...where, ...options };
}

function checkManifest(manifest: unknown): asserts manifest is Manifest {
  const kind = identify(manifest);
  if (kind === "manifest.json") return;
  const hint = kind === "sources.json" ? ', and pass this file through the "results" option' : "";
  const advice = `this is ${kind}; give the parsed target/manifest.json, which "dbt parse" writes${hint}`;
  throw new ConfigError(["manifest"], advice);
}

function enabled(nodes: Record<string, DbtNode> = {}): [string, DbtNode][] {
  return Object.entries(nodes).filter(([, node]) => node.config?.enabled !== false);
}

/**
 * The sources of a dbt project, its models that declare a limit, and its exposures as dashboards.
 *
 * @example createFreshness({ database: postgres(pool), ...fromDbt(manifest) })
 */
export function fromDbt(manifest: unknown, options: DbtOptions = {}): DbtImport {
  checkManifest(manifest);
  const { results, database } = parseOptions(optionsSchema, options);
  const readResult = results && createResultReader(results);
  const adapter = manifest.metadata.adapter_type ?? "";

  const built = enabled(manifest.nodes).filter(([id]) => /^(model|snapshot|seed)\./.test(id));
  const tracked = [...enabled(manifest.sources), ...built].flatMap(([uniqueId, node]) => {
    const declaration = declarationOf(node, manifest);
    const hasOptions = Object.keys(declaration.options).length > 0;
    const isTracked = uniqueId.startsWith("source.") || declaration.sla !== undefined || hasOptions;
    return isTracked ? [{ uniqueId, node, declaration, hasOptions }] : [];
  });
  const ids = assignIds(tracked.map(({ uniqueId, node }) => [uniqueId, node]));
  // The connection names the database, often a replica's, unless the project spans several.
  const keepsDatabase =
    adapter === "trino" || new Set(tracked.map(({ node }) => node.database)).size > 1;

  const sources = tracked.map(
    ({ uniqueId, node, declaration, hasOptions }): [string, SourceOptions] => {
      const { sla = hasOptions ? undefined : "none", owner, isCheckedByDbt } = declaration;
      const relation = relationOf(node, adapter, keepsDatabase);
      const origin =
        readResult && (isCheckedByDbt || !database)
          ? { read: readResult(uniqueId) }
          : { ...probeOf(node, declaration, relation), ...(database && { database }) };
      const label = declaration.options.label;
      const source = {
        ...(sla !== undefined && { sla }),
        owner,
        ...(label !== undefined && { label }),
        ...origin,
      };
      return [ids.get(uniqueId)!, checked("The freshness of this dbt node", source)];
    },
  );

  const exposures = enabled(manifest.exposures);
  const order = new Map([...ids.keys()].map((uniqueId, at) => [uniqueId, at]));
  const dashboards = [...assignIds(exposures)].map(([uniqueId, name]): [string, string[]] => [
    name,
    [...ancestorsOf(uniqueId, manifest)]
      .filter((id) => ids.has(id))
      .sort((a, b) => order.get(a)! - order.get(b)!)
      .map((id) => ids.get(id)!),
  ]);
  return { sources: Object.fromEntries(sources), dashboards: Object.fromEntries(dashboards) };
}
