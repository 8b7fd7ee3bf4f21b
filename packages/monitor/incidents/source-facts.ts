import { append, kept } from "../../core/shared.js";
import { definitionOf, type Observer, type Source } from "../../server/observer.js";
import { digest } from "../digest.js";

/** What a pass knows of a source, whatever the tenant. */
export interface SourceFacts {
  /** The same in every instance, and not in another app. */
  identity: string;
  runbook: string | null;
  /** What is built from it or synced by it, nearest first. */
  downstream: Pick<Source, "id" | "label">[];
}

/** Keeps a pass linear, however deep a graph is. */
const MAX_DOWNSTREAM = 100;

/** The ids of the sources that one is built from, and of its sync. */
export function inputsOf({ dependsOn, sync }: Source): readonly string[] {
  return sync?.by ? [...dependsOn, sync.by] : dependsOn;
}

/** For one decision: each source's facts are found once, and only if it is in trouble. */
export function createSourceFacts({ name, sources }: Observer): (source: Source) => SourceFacts {
  const known = new Map<Source, SourceFacts>();
  const app = name ?? digest([...sources.keys()].sort(), 16);
  const dependents = new Map<string, Source[]>();
  for (const source of sources.values()) {
    for (const id of inputsOf(source)) append(dependents, id, source);
  }

  function factsOf(source: Source): SourceFacts {
    const { id, label, owner, origin, runbook } = source;
    const found = new Set([source]);
    for (const nearer of found) {
      const room = MAX_DOWNSTREAM + 1 - found.size;
      for (const further of dependents.get(nearer.id)?.slice(0, room) ?? []) found.add(further);
    }
    // Two apps may have no name, or the default one of `serve`, so all that they say of a source counts.
    const read = !name && origin.kind === "read" && String(origin.read);
    const identity = digest([app, id, definitionOf(source), read, label, owner], 16);
    return { identity, runbook, downstream: [...found].slice(1) };
  }

  return (source) => kept(known, source, () => factsOf(source));
}
