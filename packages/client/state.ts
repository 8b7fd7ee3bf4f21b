import type { FreshnessSnapshot } from "../core/shared.js";
import { clockAfterAnswer, clockAfterPage, type Clock } from "./clock.js";
import {
  describesData,
  hasChanged,
  readingsOf,
  type ParsedReading,
  type ParsedReadings,
} from "./reading.js";

/** What one of the app's queries that is on the page holds of one source. */
export interface QueryData {
  /** The reading that its data came with. */
  reading: ParsedReading;
  hasFailed: boolean;
  /** It has failed, and never had any data. */
  isMissing: boolean;
  /** The names of the ties that it belongs to. */
  ties: string[];
}

/** All that a client knows. Each change is a function of this file, which makes a new one. */
export interface State {
  clock: Clock;
  /** The tenant that was named, or else that of the first answer. */
  tenant?: string;
  /** The newest readings known. */
  latest?: ParsedReadings;
  /** The readings that the page's data came with, but for its tagged queries. */
  onPage: ParsedReadings;
  /** By source id. */
  queries: ReadonlyMap<string, QueryData[]>;
  /** Polls that failed in a row. */
  failures: number;
  /** The last call of `onNewData` failed. */
  hasReloadFailed?: boolean;
  /** The state under other headers, until an answer shows whether they were another account's. */
  former?: State;
}

/** The answer to a request that left at `sentMs` on the stopwatch. */
export interface Answer {
  kind: "answer";
  snapshot: FreshnessSnapshot;
  sentMs: number;
}

/** One dropped poll between good ones is no outage. */
export const FAILURES_OF_AN_OUTAGE = 2;

export function emptyState(tenant: string | undefined): State {
  return { clock: { liveMs: 0 }, tenant, onPage: new Map(), queries: new Map(), failures: 0 };
}

/** Takes the snapshot that the page's data came with. */
export function withPageSnapshot(state: State, snapshot: FreshnessSnapshot): State {
  const serverMs = Date.parse(snapshot.now);
  const onPage = readingsOf(snapshot);
  return {
    ...state,
    clock: clockAfterPage(state.clock, serverMs),
    // A router's cache can hand back a snapshot that is older than the last answer.
    latest: serverMs >= state.clock.liveMs ? onPage : state.latest,
    onPage,
    hasReloadFailed: false,
    former: undefined,
  };
}

/** Takes an answer that another provider got. It says nothing of this page's data. */
export function withCachedAnswer(state: State, { snapshot, sentMs }: Answer): State {
  const clock = clockAfterAnswer(state.clock, Date.parse(snapshot.now), sentMs);
  return clock.doubted ? state : { ...state, clock, latest: readingsOf(snapshot) };
}

export function withAnswer(state: State, { snapshot, sentMs }: Answer): State {
  const { former } = state;
  const tenant = snapshot.tenant ?? undefined;
  const latest = readingsOf(snapshot);
  const onPage = new Map(state.onPage);
  for (const [id, reading] of latest) {
    const before = former?.tenant === tenant && former?.latest?.get(id);
    // The same data under new headers: the token was renewed, and the page is as old as it was.
    const held = before && !hasChanged(before, reading) ? former?.onPage.get(id) : onPage.get(id);
    onPage.set(id, heldAfter(held, reading));
  }
  return {
    ...state,
    clock: clockAfterAnswer(state.clock, Date.parse(snapshot.now), sentMs),
    tenant,
    latest,
    onPage,
    failures: 0,
    former: undefined,
  };
}

/** What stands for data that came with `held`, now that `latest` is known. */
export function heldAfter(held: ParsedReading | undefined, latest: ParsedReading): ParsedReading {
  if (!held) return latest;
  // A later reading of the same data can bring a new SLA.
  if (!hasChanged(held, latest)) return describesData(latest) ? latest : held;
  // After a failed check the first real reading is the baseline, though the data may be older.
  return describesData(held) ? held : { ...latest, isOutdated: true };
}

/** A refusal is no dropped poll: the reader may no longer be who the last answer was for. */
export function withFailure(state: State, isRefusal?: boolean): State {
  return { ...state, failures: state.failures + (isRefusal ? FAILURES_OF_AN_OUTAGE : 1) };
}

/** The page's data was loaded again, after these readings. */
export function withReload(state: State, readings: Iterable<[string, ParsedReading]>): State {
  return { ...state, onPage: new Map([...state.onPage, ...readings]), hasReloadFailed: false };
}

export function withFailedReload(state: State): State {
  return { ...state, hasReloadFailed: true };
}

/** Where nothing else reloads the page's data, it is as new as its queries. */
export function withQueries(state: State, queries: State["queries"], areAllData: boolean): State {
  if (!areAllData) return { ...state, queries };
  const caughtUp = [...(state.latest ?? [])].filter(([id, latest]) =>
    queries.get(id)?.every(({ reading }) => describesData(latest) && !hasChanged(reading, latest)),
  );
  return withReload({ ...state, queries }, caughtUp);
}
