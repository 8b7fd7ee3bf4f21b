import { fingerprint } from "../fingerprint.js";
import { ConfigError, show, sourceNamed } from "./options.js";
import { definitionOf, type Source } from "./source.js";

const replicasOf = ({ origin }: Source): readonly unknown[] =>
  origin.kind === "read" ? [] : origin.replicas;

/** The source that `syncedBy` names. It must speak of the same rows: the same tenant's, on the same copy. */
function syncOf(source: Source, sources: ReadonlyMap<string, Source>): Source[] {
  if (!source.sync) return [];
  const replicas = replicasOf(source);
  if (source.sync.by === null) {
    if (replicas.length === 0) return [];
    const advice =
      "needs syncedBy beside replicas; name a source that is read on the same replicas";
    throw new ConfigError(["sources", source.id, "quietFor"], advice);
  }
  const path = ["sources", source.id, "syncedBy"];
  const sync = sourceNamed(sources, source.sync.by, path);
  if (sync.isPerTenant !== source.isPerTenant) {
    const advice = `${show(sync.id)} and this source must both be per tenant, or both be shared`;
    throw new ConfigError(path, advice);
  }
  const ofSync = replicasOf(sync);
  if (ofSync.length !== replicas.length || replicas.some((one) => !ofSync.includes(one))) {
    const advice = `${show(sync.id)} is not read on this source's replicas; give both the same replicas`;
    throw new ConfigError(path, advice);
  }
  return [sync];
}

function upstreamOf(source: Source, sources: ReadonlyMap<string, Source>): Source[] {
  return source.dependsOn.map((id, at) => {
    const path = ["sources", source.id, "dependsOn", at];
    const upstream = sourceNamed(sources, id, path);
    if (upstream.isPerTenant && !source.isPerTenant) {
      const advice = `${show(id)} is per tenant, and this source is shared; make it per tenant too, or drop the dependency`;
      throw new ConfigError(path, advice);
    }
    return upstream;
  });
}

/** Longer than any real pipeline, and a bound on the recursion that follows a chain. */
const MAX_CHAIN = 500;

/** Checks every `dependsOn` and `syncedBy`, and marks the sources that others are built from. */
export function linkDependencies(sources: ReadonlyMap<string, Source>): void {
  const depths = new Map<Source, number>();
  const chain = new Set<string>();

  function depthOf(source: Source): number {
    const known = source.dependsOn.length === 0 && !source.sync ? 0 : depths.get(source);
    if (known !== undefined) return known;
    const path = ["sources", source.id, source.dependsOn.length > 0 ? "dependsOn" : "syncedBy"];
    const tooLong = (): ConfigError =>
      new ConfigError(path, `is in a chain of over ${MAX_CHAIN} sources; shorten it`);
    if (chain.has(source.id)) {
      const ids = [...chain];
      const cycle = [...ids.slice(ids.indexOf(source.id)), source.id].join(" -> ");
      throw new ConfigError(path, `makes a cycle, ${cycle}; drop one of these dependencies`);
    }
    if (chain.add(source.id).size > MAX_CHAIN) throw tooLong();
    let depth = 0;
    const upstream = upstreamOf(source, sources);
    for (const one of upstream) one.isUpstream = true;
    const syncs = syncOf(source, sources);
    for (const one of [...upstream, ...syncs]) depth = Math.max(depth, 1 + depthOf(one));
    for (const sync of syncs) source.syncDefinition = fingerprint([sync.id, definitionOf(sync)]);
    if (depth > MAX_CHAIN) throw tooLong();
    chain.delete(source.id);
    depths.set(source, depth);
    return depth;
  }

  for (const source of sources.values()) depthOf(source);
}
