import { ConfigError, show, sourceNamed } from "./options.js";
import type { Source } from "./source.js";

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

/** Checks every `dependsOn`, and marks the sources that others are built from. */
export function linkDependencies(sources: ReadonlyMap<string, Source>): void {
  const depths = new Map<Source, number>();
  const chain = new Set<string>();

  function depthOf(source: Source): number {
    const known = source.dependsOn.length === 0 ? 0 : depths.get(source);
    if (known !== undefined) return known;
    const path = ["sources", source.id, "dependsOn"];
    const tooLong = (): ConfigError =>
      new ConfigError(path, `is in a chain of over ${MAX_CHAIN} sources; shorten it`);
    if (chain.has(source.id)) {
      const ids = [...chain];
      const cycle = [...ids.slice(ids.indexOf(source.id)), source.id].join(" -> ");
      throw new ConfigError(path, `makes a cycle, ${cycle}; drop one of these dependencies`);
    }
    if (chain.add(source.id).size > MAX_CHAIN) throw tooLong();
    let depth = 0;
    for (const upstream of upstreamOf(source, sources)) {
      upstream.isUpstream = true;
      depth = Math.max(depth, 1 + depthOf(upstream));
    }
    if (depth > MAX_CHAIN) throw tooLong();
    chain.delete(source.id);
    depths.set(source, depth);
    return depth;
  }

  for (const source of sources.values()) depthOf(source);
}
