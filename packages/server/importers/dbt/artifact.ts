import { isRecord } from "../../config/options.js";

// Only the fields that are read. Versions differ in whether they omit a key or set it to null.

export interface Threshold {
  count?: number | null;
  period?: string | null;
}

export interface DbtFreshness {
  warn_after?: Threshold | null;
  error_after?: Threshold | null;
  filter?: string | null;
}

/** Stands on a node, or in its `config`, depending on the version. */
export interface NodeSettings {
  freshness?: DbtFreshness | null;
  loaded_at_field?: string | null;
  loaded_at_query?: string | null;
  meta?: Record<string, unknown> | null;
  group?: string | null;
}

export interface DbtNode extends NodeSettings {
  name: string;
  resource_type?: string;
  package_name?: string;
  source_name?: string;
  version?: string | number | null;
  database?: string | null;
  schema?: string | null;
  identifier?: string | null;
  alias?: string | null;
  relation_name?: string | null;
  quoting?: Partial<Record<"database" | "schema" | "identifier", boolean | null>> | null;
  source_meta?: Record<string, unknown> | null;
  config?: (NodeSettings & { enabled?: boolean; materialized?: string }) | null;
  depends_on?: { nodes?: string[] } | null;
}

export interface Manifest {
  metadata: { adapter_type?: string | null };
  sources?: Record<string, DbtNode>;
  nodes?: Record<string, DbtNode>;
  exposures?: Record<string, DbtNode>;
  groups?: Record<string, { name: string; owner?: unknown }> | null;
  parent_map?: Record<string, string[]> | null;
}

export interface DbtResult {
  unique_id: string;
  max_loaded_at?: string | null;
  snapshotted_at?: string | null;
}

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
