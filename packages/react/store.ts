import type { FreshnessSnapshot } from "../core/snapshot.js";
import { stopwatchMs } from "./clock.js";
import type { ProviderOptions, Scope } from "./options.js";
import { readingOf, type Reading } from "./reading.js";
import type { View } from "./view.js";

/** Age text changes on shared ticks. Status does not wait for one: see `wakeAt`. */
const TICK_MS = 15_000;

/** What one provider knows, and the one timer that tells its components. */
export interface Store {
  options: ProviderOptions;
  scope: Scope;
  /** The best estimate of the server's clock. */
  now: () => number;
  /** The newest readings known. */
  latest?: Map<string, Reading>;
  /** The readings that the page's data came with. */
  onPage: Map<string, Reading>;
  /** The server's clock in the last live answer. */
  liveMs?: number;
  /** Polls that failed in a row. */
  failures: number;
  /** This tick's roll-ups, by scope. */
  views: Map<string | undefined, View>;
  /** A copy that stays as the server drew it, however late hydration comes. */
  server?: Store;
  /** Only where there is polling. */
  refetch?: () => Promise<unknown>;
  subscribe: (listener: () => void) => () => void;
  tick: () => void;
  /** Brings the next tick forward. */
  wakeAt: (atMs: number) => void;
}

/** The timer runs only while something listens and the tab shows. */
export function createStore(
  options: ProviderOptions,
  scope: Scope,
  snapshot?: FreshnessSnapshot,
): Store {
  const listeners = new Set<() => void>();
  let timer: ReturnType<typeof setTimeout> | undefined;
  let dueMs = Infinity;

  function setTimer() {
    clearTimeout(timer);
    if (listeners.size && !document.hidden) {
      timer = setTimeout(tick, Math.min(dueMs - store.now(), TICK_MS));
    }
  }

  function tick() {
    dueMs = store.now() + TICK_MS;
    setTimer();
    store.views = new Map();
    for (const listener of listeners) listener();
  }

  // Timers stand still during sleep; these are the first signs of waking.
  function listen(method: "addEventListener" | "removeEventListener") {
    document[method]("visibilitychange", tick);
    window[method]("focus", tick);
    setTimer();
  }

  const store: Store = {
    options,
    scope,
    now: () => Date.now(),
    onPage: new Map(),
    failures: 0,
    views: new Map(),
    tick,
    wakeAt(atMs) {
      if (atMs < dueMs) {
        dueMs = atMs;
        setTimer();
      }
    },
    subscribe(listener) {
      if (listeners.add(listener).size === 1) listen("addEventListener");
      return () => {
        listeners.delete(listener);
        if (!listeners.size) listen("removeEventListener");
      };
    },
  };
  const takenMs = snapshot && takePageSnapshot(store, snapshot);
  store.server = { ...store, now: () => takenMs ?? Date.now(), views: new Map() };
  return store;
}

function readAll({ sources }: FreshnessSnapshot) {
  return new Map(sources.map((source) => [source.id, readingOf(source)]));
}

function setClock(store: Store, serverMs: number, atMs: number) {
  store.now = () => serverMs + stopwatchMs() - atMs;
}

/** Takes the snapshot that the page's data came with, and gives its `now`. */
export function takePageSnapshot(store: Store, snapshot: FreshnessSnapshot): number {
  const takenMs = Date.parse(snapshot.now);
  store.onPage = readAll(snapshot);
  // A router's cache can hand back a snapshot that is older than the last answer.
  if (takenMs >= (store.liveMs ?? 0)) store.latest = new Map(store.onPage);
  // HTML can be hours old and the viewer's clock hours slow: the later of the two is safer.
  setClock(store, Math.max(takenMs, store.now()), stopwatchMs());
  return takenMs;
}

/** Takes a live answer to a request that left at `sentMs` on the stopwatch. */
export function takeAnswer(store: Store, snapshot: FreshnessSnapshot, sentMs: number): void {
  const takenMs = Date.parse(snapshot.now);
  // The same `now` twice is a cache on the way, which must not stop the clock.
  if (takenMs !== store.liveMs) setClock(store, takenMs, sentMs);
  store.liveMs = takenMs;
  store.latest = readAll(snapshot);
  store.failures = 0;
}
