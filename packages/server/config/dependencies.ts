import { kept } from "../../core/shared.js";
import { fingerprint } from "../fingerprint.js";
import { isUnreadable } from "./imported.js";
import { ConfigError, notASource, show } from "./options.js";
import { definitionOf, type Source } from "./source.js";

const replicasOf = ({ origin }: Source): readonly unknown[] =>
  origin.kind === "read" ? [] : origin.replicas;

/** A sync must speak of the same rows: the same tenant's, on the same copy. */
function mismatchOf(source: Source, sync: Source): string | undefined {
  if (sync.isPerTenant !== source.isPerTenant) {
    return `${show(sync.id)} and this source must both be per tenant, or both be shared`;
  }
  const [own, ofSync] = [replicasOf(source), replicasOf(sync)];
  if (own.length === ofSync.length && own.every((one) => ofSync.includes(one))) return undefined;
  return `${show(sync.id)} is not read on this source's replicas; give both the same replicas`;
}

/** Gives the source that an option names, once its own links have been checked. */
type Follow = (id: string, path: ConfigError["path"]) => Source;

function syncOf(source: Source, follow: Follow): Source[] {
  if (!source.sync) return [];
  if (source.sync.by === null) {
    if (replicasOf(source).length === 0) return [];
    const advice =
      "needs syncedBy beside replicas; name a source that is read on the same replicas";
    throw new ConfigError(["sources", source.id, "quietFor"], advice);
  }
  const path = ["sources", source.id, "syncedBy"];
  const sync = follow(source.sync.by, path);
  const mismatch = mismatchOf(source, sync);
  if (!mismatch) {
    source.syncDefinition = fingerprint([sync.id, definitionOf(sync)]);
    return [sync];
  }
  if (sync.origin.kind !== "read" || !isUnreadable(sync.origin))
    throw new ConfigError(path, mismatch);
  // It stands in for a source that others declared wrongly, and will never give a sync.
  source.sync = null;
  return [];
}

function upstreamOf(source: Source, follow: Follow): Source[] {
  return source.dependsOn.map((id, at) => {
    const path = ["sources", source.id, "dependsOn", at];
    const upstream = follow(id, path);
    if (upstream.isPerTenant && !source.isPerTenant) {
      const advice = `${show(id)} is per tenant, and this source is shared; make it per tenant too, or drop the dependency`;
      throw new ConfigError(path, advice);
    }
    upstream.isUpstream = true;
    return upstream;
  });
}

/** Longer than any real pipeline, and a bound on the recursion that follows a chain. */
const MAX_CHAIN = 500;

/**
 * Checks every `dependsOn` and `syncedBy`, and marks the sources that others are built from.
 * `standInFor` gives what takes the place of a source with a bad link, or throws the error.
 */
export function linkDependencies(
  sources: Map<string, Source>,
  standInFor: (id: string, error: unknown) => Source,
): void {
  const depths = new Map<Source, number>();
  const chain = new Set<string>();
  // Thousands of tables may name one missing sync, and each search for a near name reads all ids.
  const missing = new Map<string, string>();

  const follow: Follow = (id, path) => {
    const source = sources.get(id);
    if (source) return linked(source);
    const advice = kept(missing, id, () => notASource(path, id, sources.keys()).advice);
    throw new ConfigError(path, advice);
  };

  function linked(source: Source): Source {
    const { id, dependsOn, sync } = source;
    if (depths.has(source) || (dependsOn.length === 0 && !sync)) return source;
    const path = ["sources", id, dependsOn.length > 0 ? "dependsOn" : "syncedBy"];
    const tooLong = (): ConfigError =>
      new ConfigError(path, `is in a chain of over ${MAX_CHAIN} sources; shorten it`);
    if (chain.has(id)) {
      const ids = [...chain];
      const cycle = [...ids.slice(ids.indexOf(id)), id].join(" -> ");
      throw new ConfigError(path, `makes a cycle, ${cycle}; drop one of these dependencies`);
    }
    try {
      if (chain.add(id).size > MAX_CHAIN) throw tooLong();
      const links = [...upstreamOf(source, follow), ...syncOf(source, follow)];
      const depth = links.reduce((most, one) => Math.max(most, 1 + (depths.get(one) ?? 0)), 0);
      if (depth > MAX_CHAIN) throw tooLong();
      depths.set(source, depth);
      return source;
    } catch (error) {
      const standIn = standInFor(id, error);
      sources.set(id, standIn);
      return standIn;
    } finally {
      chain.delete(id);
    }
  }

  for (const source of sources.values()) linked(source);
}
