import { definitionOf, type Observer, type Source } from "../../server/observer.js";
import { digest } from "../digest.js";
import type { Relations } from "./relations.js";
import type { SourceFacts } from "./verdict.js";

/** For one decision: each source's facts are found once, and only if it is in trouble. */
export function createSourceFacts(
  observer: Observer,
  relations: Relations,
): (source: Source) => SourceFacts {
  const known = new Map<Source, SourceFacts>();
  let app: string | undefined;

  /** Two apps may have no name, or the default one of `serve`, so all that they say of a source counts. */
  function identityOf(source: Source): string {
    const { id, label, owner, origin } = source;
    app ??= observer.name ?? digest([...observer.sources.keys()].sort(), 16);
    const read = !observer.name && origin.kind === "read" && String(origin.read);
    return digest([app, id, definitionOf(source), read, label, owner], 16);
  }

  return (source) => {
    const facts = known.get(source) ?? {
      identity: identityOf(source),
      annotations: source.annotations,
      upstream: relations.upstreamOf(source),
      downstream: relations.downstreamOf(source),
    };
    known.set(source, facts);
    return facts;
  };
}
