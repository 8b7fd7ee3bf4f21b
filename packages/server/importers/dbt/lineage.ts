import type { Manifest } from "./artifact.js";

/** The nodes that feed this one, however far upstream, but none beyond a node where `stopsAt`. */
export function ancestorsOf(
  uniqueId: string,
  manifest: Manifest,
  stopsAt: (id: string) => boolean = () => false,
): Set<string> {
  const { parent_map: parentMap, nodes, exposures } = manifest;
  const parentsOf = (id: string): string[] =>
    parentMap[id] ?? (nodes[id] ?? exposures[id])?.depends_on?.nodes ?? [];
  const ancestors = new Set(parentsOf(uniqueId));
  // A Set's iterator also visits what is added on the way.
  for (const id of ancestors) {
    if (!stopsAt(id)) for (const parent of parentsOf(id)) ancestors.add(parent);
  }
  return ancestors;
}
