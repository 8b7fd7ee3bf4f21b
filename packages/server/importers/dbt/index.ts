import * as v from "valibot";
import { asImported, type Imported } from "../../config/imported.js";
import {
  callback,
  keyed,
  parseOptions,
  strictOptions,
  text,
  trueOrFalse,
} from "../../config/options.js";
import { databaseOption, type SourceOptions } from "../../config/source-options.js";
import type { Database } from "../../database.js";
import { enabledIn, parseManifest, type DbtNode } from "./artifact.js";
import { withIds } from "./ids.js";
import { ancestorsOf } from "./lineage.js";
import { createResultReader, type LoadResults } from "./results.js";
import { sourceOf, type Project } from "./source.js";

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
  lineage: v.optional(trueOrFalse, false),
  databaseNames: v.optional(
    v.pipe(
      keyed('give names such as { analytics: "replica" }'),
      v.record(v.string(), text("give the name that this database has on the connection")),
    ),
    {},
  ),
  beside: v.optional(v.unknown()),
});

/** A node that gives a source. `order` is its place in the manifest. */
type Tracked = DbtNode & { source: SourceOptions; order: number };

function trackedIn(project: Project): Tracked[] {
  const { sources, nodes } = project.manifest;
  const built = enabledIn(nodes).filter(({ uniqueId }) =>
    /^(model|snapshot|seed)\./.test(uniqueId),
  );
  return [...enabledIn(sources), ...built].flatMap((node, order) => {
    const source = sourceOf(node, project);
    return source ? [{ ...node, source, order }] : [];
  });
}

function isPerTenant({ tenantColumn, tenantSetting, perTenant, table }: SourceOptions): boolean {
  return Boolean(tenantColumn || tenantSetting || perTenant) || typeof table === "function";
}

/** What has no limit is never late, and a shared source cannot follow one that is per tenant. */
function canFollow(source: SourceOptions, upstream: SourceOptions | undefined): boolean {
  if (!upstream || upstream.sla === "none") return false;
  return isPerTenant(source) || !isPerTenant(upstream);
}

/**
 * The sources of a dbt project, its models that declare a limit, and its exposures as dashboards.
 *
 * @example createFreshness({ database: postgres(pool), ...fromDbt(manifest, { lineage: true }) })
 */
export function fromDbt(manifest: unknown, options: DbtOptions = {}): DbtImport {
  const { results, database, lineage, databaseNames } = parseOptions(optionsSchema, options);
  const parsed = parseManifest(manifest);
  const all = trackedIn({
    manifest: parsed,
    database,
    databaseNames: new Map(Object.entries(databaseNames)),
    readResult: results && createResultReader(results),
  });
  const tracked = new Map(withIds(all).map((one) => [one.uniqueId, one]));
  const idsOf = (uniqueIds: Iterable<string>): string[] =>
    [...uniqueIds]
      .flatMap((uniqueId) => tracked.get(uniqueId) ?? [])
      .sort((a, b) => a.order - b.order)
      .map(({ id }) => id);

  function withLineage({ uniqueId, source }: Tracked): SourceOptions {
    const counts = (other: string): boolean => canFollow(source, tracked.get(other)?.source);
    const upstream = idsOf([...ancestorsOf(uniqueId, parsed, counts)].filter(counts));
    if (upstream.length === 0) return source;
    return { ...source, dependsOn: [...new Set([source.dependsOn ?? [], upstream].flat())] };
  }

  const sources = [...tracked.values()].map((one) => [
    one.id,
    asImported(lineage ? withLineage(one) : one.source),
  ]);
  const dashboards = withIds(enabledIn(parsed.exposures)).map(({ id, uniqueId }) => [
    id,
    idsOf(ancestorsOf(uniqueId, parsed)),
  ]);
  return { sources: Object.fromEntries(sources), dashboards: Object.fromEntries(dashboards) };
}
