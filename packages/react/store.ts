import type { FreshnessSnapshot, Problem } from "../core/snapshot.js";
import { stopwatchMs } from "./clock.js";
import { blankSource, judgeReading, nextChangeMs, readingOf, type Reading } from "./reading.js";
import { createTicker, type Ticker } from "./ticker.js";
import { createView, type Frame, type View } from "./view.js";
import { createWording, type Wording, type WordingOptions } from "./wording.js";

type Readings = Map<string, Reading>;

export interface Store extends Ticker {
  frame: Frame;
  /** The snapshot as of its own `now`: what the server drew, however late hydration comes. */
  serverFrame: Frame;
  /** The best estimate of the server's clock. */
  now: () => number;
  /** The newest readings known. */
  latest?: Readings;
  /** The readings that the page's data came with. */
  onPage: Readings;
  /** Set while polling. */
  refetch?: () => Promise<unknown>;
  /** Takes the provider's props. */
  setSnapshot: (snapshot: FreshnessSnapshot | undefined) => void;
  setWording: (options: WordingOptions) => void;
  /** Takes a live answer to a request that was sent at `sentMs` on the stopwatch. */
  receive: (snapshot: FreshnessSnapshot, sentMs: number) => void;
  /** Takes a failed poll. */
  fail: () => void;
}

interface StoreOptions extends WordingOptions {
  snapshot?: FreshnessSnapshot;
  ids?: readonly string[];
  polls?: boolean;
}

const UNREACHABLE: Problem = { reason: "unreachable", meaning: "The server could not be reached." };

function readAll({ sources }: FreshnessSnapshot): Readings {
  return new Map(sources.map((source) => [source.id, readingOf(source)]));
}

/** What one provider knows, and the frames that its components draw. */
export function createStore({ ids, polls = false, ...options }: StoreOptions): Store {
  let wording = createWording(options);
  let snapshotProp: FreshnessSnapshot | undefined;
  /** The server's clock minus the stopwatch. */
  let offsetMs: number | undefined;
  let liveNow: string | undefined;
  let failures = 0;

  const refresh = async () => {
    await store.refetch?.();
  };

  function createFrame(nowMs: number, words: Wording): Frame {
    const { latest, onPage } = store;
    // One dropped poll between good ones is no outage.
    const isDown = failures > (latest ? 1 : 0);
    const isLoading = polls && !latest && !isDown;
    const views = new Map<string | undefined, View>();

    function judgeSource(id: string) {
      let reading =
        latest?.get(id) ??
        readingOf(blankSource(id, "not-configured", "This source is not being checked."));
      if (isDown) {
        reading = {
          ...reading,
          hasProblem: true,
          source: { ...reading.source, problem: UNREACHABLE },
        };
      }
      return judgeReading(reading, nowMs, onPage.get(id));
    }

    const frame: Frame = {
      ...words,
      nowMs,
      refresh,
      canRefresh: polls,
      view(sources = ids) {
        const key = sources?.toString();
        let view = views.get(key);
        if (!view) {
          const scope =
            typeof sources === "string" ? [sources] : new Set(sources ?? latest?.keys());
          view = createView(isLoading ? [] : [...scope].map(judgeSource), frame, nowMs, isLoading);
          views.set(key, view);
        }
        return view;
      },
    };
    return frame;
  }

  const store = {
    ...createTicker(() => {
      const nowMs = store.now();
      let nextMs = Infinity;
      for (const reading of [...(store.latest?.values() ?? []), ...store.onPage.values()]) {
        nextMs = Math.min(nextMs, nextChangeMs(reading, nowMs));
      }
      store.wakeIn(nextMs - nowMs);
      store.frame = createFrame(nowMs, wording);
    }),
    onPage: new Map(),
    now: () => (offsetMs === undefined ? Date.now() : stopwatchMs() + offsetMs),
    setWording(changed) {
      wording = createWording(changed);
    },
    setSnapshot(snapshot) {
      if (!snapshot || snapshot === snapshotProp) return;
      snapshotProp = snapshot;
      store.onPage = readAll(snapshot);
      const takenMs = Date.parse(snapshot.now);
      // A router's cache can hand back a snapshot that is older than the last answer.
      if (!liveNow || takenMs >= Date.parse(liveNow)) store.latest = store.onPage;
      // HTML can be hours old and the viewer's clock hours slow: the later of the two is safer.
      offsetMs = Math.max(takenMs, liveNow ? store.now() : Date.now()) - stopwatchMs();
    },
    receive(snapshot, sentMs) {
      // The same `now` twice is a cache on the way, which must not stop the clock.
      if (snapshot.now !== liveNow) offsetMs = Date.parse(snapshot.now) - sentMs;
      liveNow = snapshot.now;
      failures = 0;
      store.latest = readAll(snapshot);
    },
    fail() {
      failures++;
    },
  } as Store;

  store.setSnapshot(options.snapshot);
  store.frame = createFrame(store.now(), wording);
  store.serverFrame = createFrame(
    Date.parse(options.snapshot?.now ?? ""),
    createWording(options, "UTC"),
  );
  return store;
}
