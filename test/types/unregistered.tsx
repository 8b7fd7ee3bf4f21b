// Never run: the type checker is the test.
import { useQuery } from "@tanstack/react-query";
import { fakeSnapshot } from "../../packages/core/testing.js";
import { FreshnessBadge, FreshnessProvider, useFreshness } from "../../packages/react/index.js";
import { createFreshness, type Database } from "../../packages/server/index.js";

declare const database: Database;
const freshness = createFreshness({ database, sources: { orders: { sla: "2h" } } });

interface OwnMeta extends Record<string, unknown> {
  toast?: boolean;
}

// An app's own type of `meta` does not clash with ours.
declare module "@tanstack/react-query" {
  interface Register {
    queryMeta: OwnMeta;
  }
}

export function AnyText({ id }: { id: string }) {
  useFreshness({ sources: id, snapshot: fakeSnapshot({ [id]: "stale" }) });
  useQuery({ queryKey: [], meta: { freshnessSources: [id], toast: true } });
  return (
    <FreshnessProvider dashboard={id} fetcher={(request) => freshness.load(request)}>
      <FreshnessBadge sources={id} />
    </FreshnessProvider>
  );
}
