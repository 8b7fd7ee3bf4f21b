import { toId } from "../../config/ids.js";
import type { DbtNode } from "./artifact.js";

function candidatesOf({ uniqueId, name, version, source_name, package_name }: DbtNode): string[] {
  const versioned = version == null ? name : `${name}.v${version}`;
  return [versioned, `${source_name ?? package_name}.${versioned}`, uniqueId].map(toId);
}

/** Gives each node its id: its name, qualified only where several nodes share that. */
export function withIds<Node extends DbtNode>(nodes: readonly Node[]): (Node & { id: string })[] {
  const uses = new Map<string, number>();
  for (const node of nodes) {
    for (const id of new Set(candidatesOf(node))) uses.set(id, (uses.get(id) ?? 0) + 1);
  }
  return nodes.map((node) => {
    const id = candidatesOf(node).find((one) => uses.get(one) === 1);
    return { ...node, id: id ?? toId(node.uniqueId) };
  });
}
