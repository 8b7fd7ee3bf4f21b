import type { FreshnessSnapshot } from "../core/shared.js";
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
  /** An answer is live only if its `now` is this or later. */
  liveMs: number;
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
    views: new Map(),
    liveMs: 0,
    failures: 0,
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
  store.server = {
    ...store,
    now: () => takenMs ?? Date.now(),
    onPage: new Map(),
    views: new Map(),
  };
  return store;
}

function readAll(snapshot: FreshnessSnapshot) {
  return new Map(snapshot.sources.map((source) => [source.id, readingOf(source)]));
}

function setClock(store: Store, serverMs: number, atMs: number) {
  store.now = () => serverMs + stopwatchMs() - atMs;
}

/** Takes the snapshot that the page's data came with, and gives its `now`. */
export function takePageSnapshot(store: Store, snapshot: FreshnessSnapshot): number {
  const takenMs = Date.parse(snapshot.now);
  store.onPage = readAll(snapshot);
  // A router's cache can hand back a snapshot that is older than the last answer.
  if (takenMs >= store.liveMs) {
    store.liveMs = takenMs;
    store.latest = new Map(store.onPage);
  }
  // HTML can be hours old and the viewer's clock hours slow: the later of the two is safer.
  setClock(store, Math.max(takenMs, store.now()), stopwatchMs());
  return takenMs;
}

/** Takes a live answer to a request that left at `sentMs` on the stopwatch. */
export function takeAnswer(store: Store, snapshot: FreshnessSnapshot, sentMs: number): void {
  const takenMs = Date.parse(snapshot.now);
  if (takenMs >= store.liveMs) {
    store.liveMs = takenMs + 1;
    setClock(store, takenMs, sentMs);
  } else {
    // A cache on the way replayed this, and perhaps the answer that set the clock.
    setClock(store, Math.max(Date.now(), store.now()), stopwatchMs());
  }
  store.latest = readAll(snapshot);
  store.failures = 0;
}
