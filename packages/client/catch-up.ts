import type { Query, QueryClient } from "@tanstack/react-query";
import { append } from "../core/shared.js";
import { timeOn } from "./clock.js";
import { assumed, isWanting, type Held } from "./holding.js";
import { asFetchedAt, type ParsedReading } from "./reading.js";
import { idsOf } from "./settings.js";
import type { State } from "./state.js";
import type { Tools } from "./tools.js";

/** Some of the app's queries that one part of the page draws, and the sources that they read. */
export interface Tie {
  name: string;
  sources: string[];
  matches: (query: Query) => boolean;
}

/** What is known of a query's data. It outlives a provider, as the query does. */
interface Provenance {
  /** The query's `dataUpdatedAt` when this was last true. */
  updatedAtMs: number;
  /** The readings that its data came with. */
  readings: Map<string, ParsedReading>;
  /** The readings that were known when its fetch began, to any provider. */
  fetching: Map<string, ParsedReading>;
  /** The event that began it, which each provider is told of in turn. */
  begunBy?: object;
}

/** By query, and then by audience. */
const provenances = new WeakMap<Query, Map<string, Provenance>>();

export interface CatchUp {
  /** Fetches again each query that failed, or whose source has changed, or else all of them. */
  run: (isForced?: boolean) => void;
  /** To be called when a tie is added or removed. */
  retie: () => void;
  stop: () => void;
}

/** Follows which reading each tagged query's data came with, and tells `report` of those in use. */
export function startCatchUp(
  { notifyManager }: Tools,
  queryClient: QueryClient,
  audience: string,
  ties: ReadonlySet<Tie>,
  getState: () => State,
  report: (queries: State["queries"]) => void,
): CatchUp {
  const cache = queryClient.getQueryCache();
  /** Each is fetched at most once for each answer, so that nothing can make a loop of it. */
  let due = new Set<Query>();
  let isReviewPending = false;
  let isStopped = false;

  /** Matching every tie with every query at each of the cache's events would be slow. */
  let matches = new WeakMap<Query, Tie[]>();

  function tiesOf(query: Query) {
    const found = matches.get(query) ?? [...ties].filter((tie) => tie.matches(query));
    matches.set(query, found);
    return found;
  }

  function sourcesOf(query: Query) {
    const tags = (query.meta?.freshnessSources ?? []) as string[];
    return idsOf([tags, ...tiesOf(query).map((tie) => tie.sources)].flat());
  }

  function provenanceOf(query: Query): Provenance {
    // Where no tenant was named, only an answer tells whose readings these are.
    const key = JSON.stringify([audience, getState().tenant]);
    const byAudience = provenances.get(query) ?? new Map<string, Provenance>();
    const provenance = byAudience.get(key) ?? {
      updatedAtMs: 0,
      readings: new Map(),
      fetching: new Map(),
    };
    provenances.set(query, byAudience.set(key, provenance));
    return provenance;
  }

  function readingOf(query: Query, id: string, latest: ParsedReading): ParsedReading {
    const { clock, provider } = getState();
    const { dataUpdatedAt } = query.state;
    const provenance = provenanceOf(query);
    // It was fetched or restored while nobody followed it.
    if (provenance.updatedAtMs !== dataUpdatedAt) provenance.readings.clear();
    provenance.updatedAtMs = dataUpdatedAt;
    // Then it is no newer than the page, and holds no record that is newer than its fetch.
    const fetchedMs = dataUpdatedAt ? dataUpdatedAt + timeOn(clock) - Date.now() : Infinity;
    const held =
      provenance.readings.get(id) ?? asFetchedAt(provider.readings.get(id) ?? latest, fetchedMs);
    const reading = assumed(held, latest);
    provenance.readings.set(id, reading);
    return reading;
  }

  function look(isForced?: boolean) {
    const queries = new Map<string, Held[]>();
    const outdated = new Set<Query>();
    for (const query of cache.getAll()) {
      const { data, status, fetchStatus, errorUpdateCount } = query.state;
      const isDue = fetchStatus === "idle" && due.delete(query);
      for (const id of sourcesOf(query)) {
        const latest = getState().latest?.get(id);
        if (!latest) continue;
        const reading = readingOf(query, id, latest);
        const hasFailed = status === "error";
        if (isDue && (isForced || hasFailed || isWanting({ reading }, latest))) outdated.add(query);
        // A refetch with no data resets the status to pending.
        const isMissing = data === undefined && errorUpdateCount > 0;
        if (query.isActive() && (data !== undefined || isMissing)) {
          const names = tiesOf(query).map((tie) => tie.name);
          const held = isMissing ? { reading: undefined, hasFailed: true } : { reading, hasFailed };
          append(queries, id, { ...held, ties: names });
        }
      }
    }
    report(queries);
    // Those that are not on the page are only marked, and are fetched when they are next used.
    if (outdated.size)
      void queryClient.invalidateQueries({ predicate: (one) => outdated.has(one) });
  }

  // The cache also tells of changes while React renders, when no component may be told of one.
  // This is the queue by which charts are told, so badges are drawn in the same commit.
  function review() {
    if (isReviewPending) return;
    isReviewPending = true;
    notifyManager.schedule(() => {
      isReviewPending = false;
      if (!isStopped) look();
    });
  }

  const unsubscribe = cache.subscribe((event) => {
    const query = event.query as Query;
    if (event.type === "observerResultsUpdated" || !sourcesOf(query).length) return;
    if (event.type === "updated") {
      const { action } = event;
      const provenance = provenanceOf(query);
      // A fetch vouches only for what was known when it began:
      //   fetch begins (r1) ── a load lands ── an answer (r2) ── the fetch ends with r1's rows
      if (action.type === "fetch") {
        if (provenance.begunBy !== action) provenance.fetching.clear();
        provenance.begunBy = action;
        // A list's next page leaves the others as they were.
        for (const id of action.meta?.fetchMore ? [] : sourcesOf(query)) {
          const reading = getState().latest?.get(id);
          if (reading) provenance.fetching.set(id, reading);
        }
      }
      if (action.type === "success") {
        // Data that the app sets by itself, as in an optimistic update, vouches for nothing.
        for (const id of action.manual ? [] : sourcesOf(query)) {
          const reading = provenance.fetching.get(id);
          if (reading) provenance.readings.set(id, reading);
        }
        provenance.updatedAtMs = query.state.dataUpdatedAt;
      }
    }
    review();
  });
  review();

  return {
    run(isForced) {
      due = new Set(cache.getAll());
      look(isForced);
    },
    retie() {
      matches = new WeakMap();
      review();
    },
    stop() {
      isStopped = true;
      unsubscribe();
    },
  };
}
