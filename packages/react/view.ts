import type { SourceFreshness, Status } from "../core/snapshot.js";
import { worstFirst, worstOf } from "../core/status.js";
import type { Judged } from "./reading.js";
import type { Wording } from "./wording.js";

/** One id, several, or (left out) all that the provider has. */
export type Sources = string | readonly string[];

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

/** Everything needed to draw any badge at one moment. It never changes once made. */
export interface Frame extends Wording {
  nowMs: number;
  /** Computed once per distinct scope, however many components ask. */
  view: (sources?: Sources) => View;
  refresh: () => Promise<void>;
  canRefresh: boolean;
}

/** The roll-up of one scope. */
export interface View extends Pick<Freshness, "state" | "ageText" | "isBehind"> {
  judged: Judged[];
  /** The worst source, or the oldest where none has an SLA. */
  shown: Judged | undefined;
}

export function createView(judged: Judged[], frame: Frame, nowMs: number, isLoading = false): View {
  const shown = worstOf(judged) ?? sortWorstFirst(judged)[0];
  const status = shown?.status ?? "unknown";
  return {
    judged,
    shown,
    state: isLoading ? "loading" : status === "fresh" && !shown?.hasSla ? "reference" : status,
    ageText: shown ? frame.age(shown, nowMs) : null,
    isBehind: judged.some((source) => source.isBehind),
  };
}

export function sortWorstFirst(judged: Judged[]): Judged[] {
  return [...judged].sort(worstFirst);
}

/** The words of a badge. */
export function describe(
  { state, ageText, isBehind }: View,
  { say }: Frame,
  compact = false,
): string {
  if (state === "loading") return say(state);
  if (state === "unknown" || !ageText) return say(compact ? "unknownCompact" : "unknown");
  const text = compact ? ageText : say("updated", ageText);
  if (isBehind) return say("behind", text);
  return state === "warning" || state === "stale" ? say(state, text) : text;
}

export function toFreshness({ judged, shown, ...view }: View, { refresh }: Frame): Freshness {
  const worst = shown?.hasSla ? shown : undefined;
  return {
    ...view,
    status: worst?.status ?? "unknown",
    asOf: shown?.source.asOf ?? null,
    worst: worst?.id ?? null,
    sources: judged.map(({ source, status }) => ({ ...source, status })),
    isLoading: view.state === "loading",
    refresh,
  };
}
