import { toId } from "../../config/ids.js";
import type { DbtNode } from "./artifact.js";

function candidatesOf(uniqueId: string, node: DbtNode): string[] {
  const name = node.version == null ? node.name : `${node.name}.v${node.version}`;
  return [name, `${node.source_name ?? node.package_name}.${name}`, uniqueId].map(toId);
}

/** Each node's id, by `unique_id`: its name, qualified only where several nodes share that. */
export function assignIds(nodes: readonly (readonly [string, DbtNode])[]): Map<string, string> {
  const candidates = nodes.map(
    ([uniqueId, node]) => [uniqueId, candidatesOf(uniqueId, node)] as const,
  );
  const uses = new Map<string, number>();
  for (const [, names] of candidates) {
    for (const name of new Set(names)) uses.set(name, (uses.get(name) ?? 0) + 1);
  }
  return new Map(
    candidates.map(([uniqueId, names]) => [
      uniqueId,
      names.find((name) => uses.get(name) === 1) ?? toId(uniqueId),
    ]),
  );
}
