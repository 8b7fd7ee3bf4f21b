import { definitionOf, type Observer, type Source } from "../../server/observer.js";
import { digest } from "../digest.js";
import type { Keys } from "./keys.js";
import type { Relations } from "./relations.js";
import type { SourceFacts } from "./verdict.js";

interface Surroundings {
  observer: Observer;
  keys: Keys;
  relations: Relations;
  /** A single run cannot wait for the key from before an edit to be over. */
  mayAwaitSuccession: boolean;
}

/** For one decision: each source's facts are found once, and only if it is in trouble. */
export function createSourceFacts(around: Surroundings): (source: Source) => SourceFacts {
  const { observer, keys, relations, mayAwaitSuccession } = around;
  const { store } = observer;
  const known = new Map<Source, SourceFacts>();
  let app: string | undefined;

  /** Without a store or a name, two apps are told apart by all that they say of their sources. */
  function identityOf(source: Source): string {
    const { id, label, owner, origin } = source;
    app ??= observer.name ?? digest([...observer.sources.keys()].sort(), 16);
    const read = origin.kind === "read" && String(origin.read);
    const meaning = observer.name ? null : [definitionOf(source), read, label, owner];
    return digest([app, keys.of(id), meaning], 16);
  }

  return (source) => {
    const facts = known.get(source) ?? {
      key: keys.of(source.id),
      identity: identityOf(source),
      annotations: source.annotations,
      upstream: relations
        .upstreamOf(source)
        .map(({ id, isPerTenant }) => ({ id, isPerTenant, key: keys.of(id) })),
      downstream: relations.downstreamOf(source),
      formerKeys: (mayAwaitSuccession && store?.definitions.mayInherit(source.id)) || [],
    };
    known.set(source, facts);
    return facts;
  };
}
