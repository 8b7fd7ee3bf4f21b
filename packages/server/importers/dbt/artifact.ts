import * as v from "valibot";
import { ConfigError, fix, isRecord, parseOptions } from "../../config/options.js";

// Only the fields that are read. Versions differ in whether they omit a key or set it to null.

const anyText = v.nullish(v.string());
const flag = v.nullish(v.boolean());
const uniqueIds = v.array(v.string());
const mapping = v.custom<Record<string, unknown>>(isRecord);
const byId = <Item extends v.GenericSchema>(item: Item) =>
  v.nullish(v.pipe(mapping, v.record(v.string(), item)), {});

/** A model's `config` takes keys of the team's own, so those that are newer in dbt may hold anything. */
const configSchema = v.object({
  enabled: flag,
  materialized: anyText,
  meta: v.nullish(mapping),
  group: anyText,
  freshness: v.fallback(v.nullish(mapping), null),
  loaded_at_field: v.optional(v.unknown()),
  loaded_at_query: v.optional(v.unknown()),
});

const nodeSchema = v.object({
  name: v.pipe(v.string(), v.nonEmpty()),
  package_name: anyText,
  source_name: anyText,
  version: v.nullish(v.union([v.string(), v.number()])),
  database: anyText,
  schema: anyText,
  identifier: anyText,
  alias: anyText,
  relation_name: anyText,
  quoting: v.nullish(v.object({ database: flag, schema: flag, identifier: flag })),
  freshness: v.nullish(mapping),
  loaded_at_field: anyText,
  loaded_at_query: anyText,
  meta: v.nullish(mapping),
  source_meta: v.nullish(mapping),
  group: anyText,
  config: v.nullish(configSchema, {}),
  depends_on: v.nullish(v.object({ nodes: v.nullish(uniqueIds) })),
});

const manifestSchema = v.object({
  metadata: v.object({ adapter_type: v.nullish(v.string(), "") }),
  sources: byId(nodeSchema),
  nodes: byId(nodeSchema),
  exposures: byId(nodeSchema),
  groups: byId(mapping),
  parent_map: byId(uniqueIds),
});

const resultsSchema = v.object({
  results: v.array(
    v.object({ unique_id: v.string(), max_loaded_at: anyText, snapshotted_at: anyText }),
  ),
});

export type DbtNode = v.InferOutput<typeof nodeSchema> & { uniqueId: string };
export type Manifest = v.InferOutput<typeof manifestSchema>;
export type DbtResults = v.InferOutput<typeof resultsSchema>;

const NOT_BY_DBT = fix("this is not as dbt writes it, so have dbt write the file again");

/** Which of dbt's files a value is, such as `"manifest.json"`; otherwise what it looks like. */
export function identify(artifact: unknown): string {
  if (typeof artifact === "string") {
    return /^\s*(sources|models):/m.test(artifact) ? "a sources.yml" : "unparsed text";
  }
  if (!isRecord(artifact)) return "no dbt artifact";
  if (artifact instanceof Promise) return "a promise that was not awaited";
  const schema = isRecord(artifact.metadata) ? artifact.metadata.dbt_schema_version : undefined;
  const name = /\/([\w-]{1,40})\/v\d+/.exec(String(schema))?.[1];
  if (name) return `${name.replaceAll("-", "_")}.json`;
  if (Array.isArray(artifact.sources) || Array.isArray(artifact.models)) return "a sources.yml";
  if ("semantic_models" in artifact && !("nodes" in artifact)) return "semantic_manifest.json";
  return "no dbt artifact";
}

export function parseManifest(artifact: unknown): Manifest {
  const kind = identify(artifact);
  if (kind !== "manifest.json") {
    const hint = kind === "sources.json" ? ', and pass this file through the "results" option' : "";
    const advice = `this is ${kind}; give the parsed target/manifest.json, which "dbt parse" writes${hint}`;
    throw new ConfigError(["manifest"], advice);
  }
  return parseOptions(v.message(manifestSchema, NOT_BY_DBT), artifact, ["manifest"]);
}

export function parseResults(artifact: unknown): DbtResults {
  return parseOptions(v.message(resultsSchema, NOT_BY_DBT), artifact);
}

export function enabledIn(nodes: Manifest["nodes"]): DbtNode[] {
  const all = Object.entries(nodes).map(([uniqueId, node]) => ({ ...node, uniqueId }));
  return all.filter(({ config }) => config.enabled !== false);
}
