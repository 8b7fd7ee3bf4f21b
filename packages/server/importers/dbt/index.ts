import * as v from "valibot";
import { callback, parseOptions, strictOptions } from "../../config/options.js";
import { databaseOption } from "../../config/source-options.js";
import { importProject, projectOptions, type DbtImport } from "./project.js";
import type { Database } from "../../database.js";
import type { LoadResults } from "./results.js";

export type { DbtImport };

export interface DbtOptions {
  /** Gives the parsed `sources.json`, and is called again as readings expire. Nothing is queried. */
  results?: LoadResults;
  /** With `results`: where to read what dbt does not check, such as a model with a limit in `meta`. */
  database?: Database;
  /** Fills each model's `dependsOn` with the nearest nodes upstream that have a limit. Default: false. */
  lineage?: boolean;
  /** What dbt's databases are called on your connection, such as `{ analytics: "analytics_replica" }`. */
  databaseNames?: Record<string, string>;
  /** Has no effect: `createFreshness` checks the sources that `meta` names. */
  beside?: Record<string, unknown>;
}

const optionsSchema = strictOptions({
  ...projectOptions,
  results: v.optional(
    callback<LoadResults>("give a function that returns the parsed sources.json"),
  ),
  database: v.optional(databaseOption),
  beside: v.optional(v.unknown()),
});

/**
 * The sources of a dbt project, its models that declare a limit, and its exposures as dashboards.
 *
 * @example createFreshness({ database: postgres(pool), ...fromDbt(manifest, { lineage: true }) })
 */
export function fromDbt(manifest: unknown, options: DbtOptions = {}): DbtImport {
  return importProject(manifest, parseOptions(optionsSchema, options));
}
