import { append } from "../../core/shared.js";
import type { Source } from "../../server/observer.js";

/** Which sources are built from which, nearest first. */
export interface Relations {
  upstreamOf(source: Source): Source[];
  downstreamOf(source: Source): Source[];
}

/** Keeps a pass linear, however deep a graph is. */
const MAX_RELATIVES = 100;

function createWalk(neighboursOf: (source: Source) => Source[]): (source: Source) => Source[] {
  const known = new Map<Source, Source[]>();
  function walk(start: Source): Source[] {
    const found = new Set([start]);
    for (const source of found) {
      for (const next of neighboursOf(source)) {
        if (found.size > MAX_RELATIVES) break;
        found.add(next);
      }
    }
    return [...found].slice(1);
  }
  return (source) => {
    const relatives = known.get(source) ?? walk(source);
    known.set(source, relatives);
    return relatives;
  };
}

export function relationsOf(sources: ReadonlyMap<string, Source>): Relations {
  const dependents = new Map<string, Source[]>();
  for (const source of sources.values()) {
    for (const id of source.dependsOn) append(dependents, id, source);
  }
  return {
    upstreamOf: createWalk(({ dependsOn }) => dependsOn.flatMap((id) => sources.get(id) ?? [])),
    downstreamOf: createWalk(({ id }) => dependents.get(id) ?? []),
  };
}
