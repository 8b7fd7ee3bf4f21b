import * as v from "valibot";
import { asImported, type Imported } from "../../config/imported.js";
import { ConfigError, keyed, text, trueOrFalse } from "../../config/options.js";
import type { SourceOptions } from "../../config/source-options.js";
import type { Database } from "../../database.js";
import { checked } from "../written.js";
import { identify, type DbtNode, type Manifest } from "./artifact.js";
import { declarationOf } from "./declaration.js";
import { assignIds } from "./ids.js";
import { ancestorsOf } from "./lineage.js";
import { isAnsweredByDbt, resultOriginOf, tableOriginOf } from "./origin.js";
import { relationOf } from "./relation.js";
import { createResultReader, type LoadResults } from "./results.js";

/** Spread it into `createFreshness`. */
export interface DbtImport {
  sources: Imported<SourceOptions>;
  dashboards: Imported<string[]>;
}

interface ProjectOptions {
  results?: LoadResults | undefined;
  database?: Database | undefined;
  lineage: boolean;
  databaseNames: Record<string, string>;
}

/** The options that are written alike in code and in freshness.yml. */
export const projectOptions = {
  lineage: v.optional(trueOrFalse, false),
  databaseNames: v.optional(
    v.pipe(
      keyed('give names such as { analytics: "replica" }'),
      v.record(v.string(), text("give the name that this database has on the connection")),
    ),
    {},
  ),
};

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

interface Tracked {
  id: string;
  source: SourceOptions;
  /** Its place in the manifest. */
  order: number;
}

/** The nodes that become sources, by `unique_id`. */
function trackedIn(manifest: Manifest, options: ProjectOptions): Map<string, Tracked> {
  const { results, database } = options;
  const readResult = results && createResultReader(results);
  const adapter = manifest.metadata.adapter_type ?? "";
  const databaseNames = new Map(Object.entries(options.databaseNames));

  const built = enabled(manifest.nodes).filter(([id]) => /^(model|snapshot|seed)\./.test(id));
  const declared = [...enabled(manifest.sources), ...built].flatMap(([uniqueId, node]) => {
    const declaration = declarationOf(node, manifest);
    const hasOptions = Object.keys(declaration.options).length > 0;
    const isTracked = uniqueId.startsWith("source.") || declaration.sla !== undefined || hasOptions;
    return isTracked ? [{ uniqueId, node, declaration, hasOptions }] : [];
  });
  const ids = assignIds(declared.map(({ uniqueId, node }) => [uniqueId, node]));

  return new Map(
    declared.map(({ uniqueId, node, declaration, hasOptions }, order) => {
      const { sla = hasOptions ? undefined : "none", owner } = declaration;
      const relation = relationOf(node, adapter, databaseNames);
      const origin =
        readResult && (!database || isAnsweredByDbt(declaration))
          ? resultOriginOf(declaration, readResult(uniqueId))
          : tableOriginOf(node, declaration, relation);
      // Every source has its table, for whoever gives it another origin.
      const written = {
        sla,
        owner,
        table: relation.table,
        ...(database && { database }),
        ...origin,
      };
      const source = checked("The freshness of this dbt node", written);
      return [uniqueId, { id: ids.get(uniqueId) ?? uniqueId, source, order }];
    }),
  );
}

function isPerTenant({ tenantColumn, tenantSetting, perTenant, table }: SourceOptions): boolean {
  return Boolean(tenantColumn || tenantSetting || perTenant) || typeof table === "function";
}

export function importProject(manifest: unknown, options: ProjectOptions): DbtImport {
  checkManifest(manifest);
  const tracked = trackedIn(manifest, options);
  const idsOf = (uniqueIds: Iterable<string>): string[] =>
    [...uniqueIds]
      .flatMap((uniqueId) => tracked.get(uniqueId) ?? [])
      .sort((a, b) => a.order - b.order)
      .map(({ id }) => id);

  const withLineage = (uniqueId: string, source: SourceOptions): SourceOptions => {
    // What has no limit is never late, and a shared source cannot follow one that is per tenant.
    const counts = (other: string): boolean => {
      const upstream = tracked.get(other)?.source;
      if (!upstream || upstream.sla === "none") return false;
      return isPerTenant(source) || !isPerTenant(upstream);
    };
    const upstream = idsOf([...ancestorsOf(uniqueId, manifest, counts)].filter(counts));
    if (upstream.length === 0) return source;
    return { ...source, dependsOn: [...new Set([source.dependsOn ?? [], upstream].flat())] };
  };

  const sources = [...tracked].map(([uniqueId, { id, source }]) => [
    id,
    asImported(options.lineage ? withLineage(uniqueId, source) : source),
  ]);
  const dashboards = [...assignIds(enabled(manifest.exposures))].map(([uniqueId, name]) => [
    name,
    idsOf(ancestorsOf(uniqueId, manifest)),
  ]);
  return { sources: Object.fromEntries(sources), dashboards: Object.fromEntries(dashboards) };
}
