import type { SourceFreshness, Status } from "../core/snapshot.js";
import { isWorse, judge, worstFirst } from "../core/status.js";
import type { Sources } from "./options.js";
import { blankSource, isNewer, readingOf, type Reading } from "./reading.js";
import type { Store } from "./store.js";
import { ageText, say } from "./wording.js";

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

/** A reading whose `status` is that of this moment. */
export type Judged = Reading & { isBehind: boolean };

/** The roll-up of one scope. */
export interface View extends Freshness {
  sources: Judged[];
  /** Worst first, with sources that have no SLA last. */
  ranked: Judged[];
}

/** Judges the latest reading, or the page's own once that is overdue and worse. */
export function judgeReading(store: Store, latest: Reading): Judged {
  const nowMs = store.now();
  const onPage = store.onPage.get(latest.id) ?? latest;
  const isBehind = isNewer(latest, onPage) && nowMs > (onPage.warnAtMs ?? Infinity);
  const shown = isBehind && isWorse(judge(onPage, nowMs), judge(latest, nowMs)) ? onPage : latest;
  for (const deadlineMs of [latest.warnAtMs, latest.staleAtMs, onPage.warnAtMs, onPage.staleAtMs]) {
    if (deadlineMs && deadlineMs >= nowMs) store.wakeAt(deadlineMs + 1);
  }
  return { ...shown, status: judge(shown, nowMs), isBehind };
}

export function createView(store: Store, sources: Judged[], isLoading = false): View {
  const ranked = [...sources].sort((a, b) => +b.hasSla - +a.hasSla || worstFirst(a, b));
  const [first] = ranked;
  const worst = first?.hasSla ? first : undefined;
  const status = worst?.status ?? "unknown";
  return {
    status,
    state: isLoading ? "loading" : !worst && first?.status === "fresh" ? "reference" : status,
    asOf: first?.asOf ?? null,
    ageText: first ? ageText(store, first) : null,
    worst: worst?.id ?? null,
    sources,
    ranked,
    isLoading,
    isBehind: sources.some((source) => source.isBehind),
    async refresh() {
      await store.refetch?.();
    },
  };
}

/** Computed once per tick and distinct scope, however many components ask. */
export function viewOf(store: Store, sources: Sources | undefined = store.scope.sources): View {
  const { latest, views, options } = store;
  const key = JSON.stringify(sources);
  if (!views.has(key)) {
    // One dropped poll between good ones is no outage.
    const isDown = store.failures > (latest ? 1 : 0);
    const isLoading = !latest && !isDown && Boolean(options.endpoint || options.fetcher);
    const ids = isLoading ? [] : sources ? [sources].flat() : (latest?.keys() ?? []);
    const judged = [...new Set(ids)].map((id) =>
      judgeReading(store, {
        ...(latest?.get(id) ?? readingOf(blankSource(id, "not-configured"))),
        ...(isDown && {
          hasProblem: true,
          problem: { reason: "unreachable", meaning: "The server could not be reached." },
        }),
      }),
    );
    views.set(key, createView(store, judged, isLoading));
  }
  return views.get(key)!;
}

/** The words of a badge. */
export function describe(
  store: Store,
  { state, ageText: age, isBehind }: View,
  compact?: boolean,
): string {
  if (state === "loading" || state === "unknown") return say(store, state);
  const text = compact ? age! : say(store, "updated", age!);
  if (isBehind) return say(store, "behind", text);
  return state === "warning" || state === "stale" ? say(store, state, text) : text;
}

/** The sources with an SLA whose status differs in some way. One that is new counts as fresh before. */
export function changedSince(
  before: View,
  view: View,
  differs: (status: Status, was: Status) => boolean,
): Judged[] {
  const statuses = new Map(before.sources.map((source) => [source.id, source.status]));
  return view.sources.filter(
    (source) => source.hasSla && differs(source.status, statuses.get(source.id) ?? "fresh"),
  );
}
