import type { FreshnessSnapshot } from "../core/shared.js";
import { clockAfterAnswer, clockAfterPage, type Clock } from "./clock.js";
import { assumed, confirmed, holdingOf, type Held, type Holding, type Part } from "./holding.js";
import { hasChanged, readingsOf, type ParsedReadings } from "./reading.js";

/** All that a client knows. Each change is a function that makes a new one. */
export interface State {
  clock: Clock;
  /** The tenant that was named, or else that of the first answer. */
  tenant?: string;
  /** The readings of the newest answer. */
  latest?: ParsedReadings;
  /** The provider's own holding: the page's data that no tile or query speaks for. */
  provider: Holding;
  /** The tiles and hooks that have their own data, by their keys. */
  tiles: ReadonlyMap<object, Holding>;
  /** The tiles that have none. They draw a tagged query's data, or else the provider's. */
  plainTiles: Part[];
  /** The app's tagged queries that are on the page, by source id. */
  queries: ReadonlyMap<string, Held[]>;
  /** Polls that failed in a row. */
  failures: number;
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
const FAILURES_OF_AN_OUTAGE = 2;

export function isDown({ failures, latest }: State): boolean {
  return failures >= (latest ? FAILURES_OF_AN_OUTAGE : 1);
}

export function firstState(provider: Part, tenant: string | undefined): State {
  return withProviderSnapshot({
    clock: { liveMs: 0 },
    tenant,
    provider: holdingOf(provider),
    tiles: new Map(),
    plainTiles: [],
    queries: new Map(),
    failures: 0,
  });
}

/** The provider's snapshot is also an answer, and tells the time. */
function withProviderSnapshot(state: State): State {
  const { snapshot } = state.provider.part;
  if (!snapshot) return state;
  const serverMs = Date.parse(snapshot.now);
  return {
    ...state,
    clock: clockAfterPage(state.clock, serverMs),
    // A router's cache can hand back a snapshot that is older than the last answer.
    latest: serverMs >= state.clock.liveMs ? readingsOf(snapshot) : state.latest,
    former: undefined,
  };
}

/** Takes the props of the provider, and of the tiles that are mounted. */
export function withParts(state: State, provider: Part, tiles: Part[]): State {
  const own = tiles.filter((part) => !isAssumed(part));
  const next = {
    ...state,
    provider: holdingOf(provider, state.provider),
    tiles: new Map(own.map((part) => [part.key, holdingOf(part, state.tiles.get(part.key))])),
    plainTiles: tiles.filter(isAssumed),
  };
  return provider.snapshot === state.provider.part.snapshot ? next : withProviderSnapshot(next);
}

/** Changes the holding of the provider and of each tile. */
export function withHoldings(state: State, change: (holding: Holding) => Holding): State {
  const tiles = new Map([...state.tiles].map(([key, holding]) => [key, change(holding)]));
  return { ...state, provider: change(state.provider), tiles };
}

/** Takes an answer that another provider got. It says nothing of this page's data. */
export function withCachedAnswer(state: State, { snapshot, sentMs }: Answer): State {
  const clock = clockAfterAnswer(state.clock, Date.parse(snapshot.now), sentMs);
  return clock.replayed ? state : { ...state, clock, latest: readingsOf(snapshot) };
}

/** A part that gives no evidence of its data. Such a provider is taken to hold what was first seen. */
export function isAssumed({ snapshot, onNewData, expectsSnapshot }: Part): boolean {
  return !snapshot && !onNewData && !expectsSnapshot;
}

export function withAnswer(state: State, { snapshot, sentMs }: Answer): State {
  const tenant = snapshot.tenant ?? undefined;
  const former = state.former?.tenant === tenant ? state.former : undefined;
  const latest = readingsOf(snapshot);

  function answered(holding: Holding): Holding {
    const { part } = holding;
    const isProvider = holding === state.provider;
    const readings = new Map(holding.readings);
    for (const [id, reading] of latest) {
      const before = isProvider && former?.latest?.get(id);
      // The same data under new headers: the token was renewed, and the page is as old as it was.
      const isRenewed = before && !hasChanged(before, reading);
      const held = (isRenewed ? former?.provider : holding)?.readings.get(id);
      if (isAssumed(part) || (isProvider && !held && !part.onNewData)) {
        readings.set(id, assumed(held, reading));
      } else if (held) {
        readings.set(id, confirmed(held, reading));
      }
    }
    return { ...holding, readings };
  }

  return {
    ...withHoldings(state, answered),
    clock: clockAfterAnswer(state.clock, Date.parse(snapshot.now), sentMs),
    tenant,
    latest,
    failures: 0,
    former: undefined,
  };
}

/** A refusal is no dropped poll: the reader may no longer be who the last answer was for. */
export function withFailure(state: State, isRefusal?: boolean): State {
  return { ...state, failures: state.failures + (isRefusal ? FAILURES_OF_AN_OUTAGE : 1) };
}
