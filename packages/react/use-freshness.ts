"use client";

import { useMemo } from "react";
import {
  coverage,
  dataThrough,
  type Coverage,
  type DisplayState,
  type Feed,
  type Sources,
  type Summary,
} from "../client/index.js";
import type { SourceFreshness, Status } from "../core/shared.js";
import { useOwnData, type OwnData } from "./use-own-data.js";
import { useClient, usePage } from "./use-page.js";

/** What `useFreshness` and render props give. */
export interface FreshnessSummary {
  /** The worst status in scope, now. `unknown` while loading and where no source has an SLA. */
  status: Status;
  /** What `data-status` says: `status`, `loading`, `reference`, `first-load` or `paused`. */
  state: DisplayState;
  /** The newest record of the source that decided `state`. */
  asOf: string | null;
  /** Its age, such as "4 minutes ago" or "yesterday". */
  ageText: string | null;
  /** Its exact time and zone, for a file or an image that outlives the page. */
  asOfText: string | null;
  /** The id of the source that decided `status`. */
  worst: string | null;
  /** The sources in scope, each with its status now. */
  sources: SourceFreshness[];
  /** There is no snapshot yet, and the first answer is awaited. */
  isLoading: boolean;
  /** Newer data exists, and the data on this page is past its limit or failed to load again. */
  isBehind: boolean;
  /** Where the page's data ends: the oldest `asOf` of the sources with a limit. Null if one has none. */
  dataThrough: string | null;
  /**
   * How much of a chart's period the page's data can hold. The period starts at `from` and ends
   * before `to`, so `coverage("2026-06-15", "2026-06-16")` is of 15 June.
   */
  coverage: (from: Date | string | number, to: Date | string | number) => Coverage;
  /** Has the server check again now, and reloads the page's data. Never rejects. */
  refresh: () => Promise<void>;
}

export function toFreshnessSummary(summary: Summary, { refresh }: Feed): FreshnessSummary {
  const { label: _label, verdicts: _verdicts, reason: _reason, ...fields } = summary;
  return {
    ...fields,
    dataThrough: dataThrough(summary),
    coverage: (from, to) => coverage(summary, from, to),
    refresh,
  };
}

/**
 * The freshness of some sources, or of all that the provider has, kept current. Given a `snapshot`
 * or `onNewData`, it speaks of its own data, as a tile does.
 *
 * ```tsx
 * const { status, ageText } = useFreshness("orders");
 * const { state } = useFreshness({ snapshot: data?.snapshot, onNewData: () => mutate() });
 * ```
 */
export function useFreshness(of?: Sources | OwnData): FreshnessSummary {
  const client = useClient();
  const summary = usePage(client, useOwnData(isOwnData(of) ? of : { sources: of }));
  return useMemo(() => toFreshnessSummary(summary, client), [summary, client]);
}

function isOwnData(of: Sources | OwnData | undefined): of is OwnData {
  return typeof of === "object" && of !== null && !Array.isArray(of);
}
