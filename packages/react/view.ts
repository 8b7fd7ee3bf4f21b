import {
  judge,
  worstFirst,
  type Problem,
  type SourceFreshness,
  type Status,
  type Verdict,
} from "../core/shared.js";
import type { Sources } from "./options.js";
import { blankSource, isNewer, readingOf, type Reading } from "./reading.js";
import type { Store } from "./store.js";
import { ageText, say } from "./wording.js";

const UNREACHABLE: Problem = { reason: "unreachable", meaning: "The server could not be reached." };

/** What `useFreshness` and render props give. */
export interface Freshness {
  /** The worst status in scope, now. `unknown` while loading and where no source has an SLA. */
  status: Status;
  /** What `data-status` says: `status`, or `loading`, or `reference` where no source has an SLA. */
  state: Status | "loading" | "reference";
  /** The newest record of the source that decided `state`. */
  asOf: string | null;
  /** Its age, such as "4 minutes ago" or "yesterday". */
  ageText: string | null;
  /** The id of the source that decided `status`. */
  worst: string | null;
  /** The sources in scope, each with its status now. */
  sources: SourceFreshness[];
  /** There is no snapshot yet, and the first answer is awaited. */
  isLoading: boolean;
  /** The data on this page is past its limit, and newer data exists. */
  isBehind: boolean;
  /** Checks again now. Never rejects. */
  refresh: () => Promise<void>;
}

/** A source at one moment. */
export interface Judged extends Verdict {
  source: SourceFreshness;
  /** Far below zero where there is no time. */
  ageMs: number;
  isBehind: boolean;
}

/** The roll-up of one scope. */
export interface View extends Freshness {
  /** Worst first, with sources that have no SLA last. */
  ranked: Judged[];
  /** A plain badge's state and words, kept because React asks several times for each render. */
  text?: string;
}

/** Judges the latest reading, or the page's own once that is overdue. */
export function judgeReading(store: Store, latest: Reading): Judged {
  const id = latest.source.id;
  const nowMs = store.now();
  const onPage = store.onPage.get(id) ?? latest;
  const isBehind = isNewer(latest, onPage) && nowMs > (onPage.warnAtMs ?? Infinity);
  // Whether checks work is a fact of today, whichever reading is shown.
  const shown = isBehind ? readingOf({ ...onPage.source, problem: latest.source.problem }) : latest;
  for (const deadlineMs of [latest.warnAtMs, latest.staleAtMs, onPage.warnAtMs, onPage.staleAtMs]) {
    if (deadlineMs! >= nowMs) store.wakeAt(deadlineMs! + 1);
  }
  return {
    isCalm: false,
    id,
    source: shown.source,
    hasSla: shown.hasSla,
    asOfMs: shown.asOfMs,
    ageMs: nowMs - (shown.asOfMs ?? Infinity),
    status: judge(shown, nowMs),
    isBehind,
  };
}

export function createView(store: Store, judged: Judged[], isLoading = false): View {
  const sources = judged.map((one) => ({ ...one.source, status: one.status }));
  const ranked = judged.sort(worstFirst);
  const first = ranked[0];
  const status = first?.hasSla ? first.status : "unknown";
  return {
    status,
    state: isLoading
      ? "loading"
      : first?.status === "fresh" && !first.hasSla
        ? "reference"
        : status,
    asOf: first?.source.asOf ?? null,
    ageText: first ? ageText(store, first) : null,
    worst: first?.hasSla ? first.id : null,
    sources,
    ranked,
    isLoading,
    isBehind: ranked.some((source) => source.isBehind),
    async refresh() {
      await store.refetch?.();
    },
  };
}

/** Computed once per tick and distinct scope, however many components ask. */
export function viewOf(store: Store, sources: Sources | undefined = store.scope.sources): View {
  const { latest } = store;
  // An id never holds a comma.
  const key = sources?.toString();
  let view = store.views.get(key);
  if (!view) {
    // One dropped poll between good ones is no outage.
    const isDown = store.failures > (latest ? 1 : 0);
    const isLoading =
      !latest && !isDown && Boolean(store.options.endpoint || store.options.fetcher);
    const ids = typeof sources === "string" ? [sources] : [...new Set(sources ?? latest?.keys())];
    const judged = (isLoading ? [] : ids).map((id) => {
      const reading = latest?.get(id) ?? readingOf(blankSource(id, "not-configured"));
      return judgeReading(
        store,
        isDown ? readingOf({ ...reading.source, problem: UNREACHABLE }) : reading,
      );
    });
    view = createView(store, judged, isLoading);
    // The server draws each badge once; keeping thousands of views would only burden its collector.
    if (store.server || ids[1]) store.views.set(key, view);
  }
  return view;
}

/** The words of a badge. */
export function describe(
  store: Store,
  { state, ageText: age, isBehind }: View,
  compact?: boolean,
): string {
  const hasNoAge = state === "loading" || state === "unknown";
  const text = hasNoAge ? say(store, state) : compact ? age! : say(store, "updated", age!);
  const verdict = state === "warning" || state === "stale" ? say(store, state, text) : text;
  return isBehind ? say(store, "behind", verdict) : verdict;
}

/** The worst source with an SLA whose status differs in some way. A new one was fresh before. */
export function changedSince(
  before: View,
  view: View,
  differs: (status: Status, was: Status) => boolean,
): Judged | undefined {
  const statuses = new Map(before.ranked.map((source) => [source.id, source.status]));
  return view.ranked.find(
    (source) => source.hasSla && differs(source.status, statuses.get(source.id) ?? "fresh"),
  );
}
