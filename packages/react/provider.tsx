"use client";

import { QueryClient, QueryClientContext } from "@tanstack/react-query";
import { useContext, useEffect, useMemo, useRef, type ReactElement, type ReactNode } from "react";
import { DAY_MS, parseDuration, type Duration } from "../core/duration.js";
import type { FreshnessSnapshot } from "../core/snapshot.js";
import { startAnnouncing } from "./announcer.js";
import { createCatchUp, type OnNewData } from "./catch-up.js";
import { isSnapshot } from "./is-snapshot.js";
import { requestSnapshot, startPolling, type RequestOptions, type Scope } from "./poll.js";
import { createStore } from "./store.js";
import { StoreContext } from "./use-freshness.js";
import type { Sources } from "./view.js";
import type { WordingOptions } from "./wording.js";

export interface FreshnessProviderProps extends RequestOptions, WordingOptions {
  /** What `freshness.load()` gave in the page's loader: the reading that the page's data came with. */
  snapshot?: FreshnessSnapshot | null;
  /** The dashboard to poll. Default: the snapshot's. */
  dashboard?: string;
  /** The sources to poll. Default: the snapshot's, or all. */
  sources?: Sources;
  /** A duration or milliseconds, up to a day. Default: `"15s"`. */
  pollInterval?: Duration | number;
  /**
   * Called with the ids of sources that have newer data. Reload the page's data here: once this
   * returns, or its promise resolves, the page counts as caught up.
   */
  onNewData?: OnNewData;
  children?: ReactNode;
}

function scopeOf(
  { dashboard, sources }: FreshnessProviderProps,
  snapshot?: FreshnessSnapshot,
): Scope {
  if (!sources) dashboard ??= snapshot?.dashboard ?? undefined;
  if (dashboard) return { dashboard };
  return { sources: sources ? [sources].flat() : snapshot?.sources.map((source) => source.id) };
}

/**
 * Ages a snapshot and polls for new ones, with one query and one timer however many badges.
 *
 * @example <FreshnessProvider snapshot={snapshot} endpoint="/api/freshness">…</FreshnessProvider>
 */
export function FreshnessProvider(props: FreshnessProviderProps): ReactElement {
  const { endpoint, dashboard, pollInterval = "15s", locale, messages, timeZone } = props;
  const intervalMs = typeof pollInterval === "number" ? pollInterval : parseDuration(pollInterval);
  if (!intervalMs || intervalMs < 0 || intervalMs > DAY_MS) {
    throw new Error(`pollInterval: cannot use "${pollInterval}"; try "15s", and at most "1d"`);
  }
  // Anything else, such as the last dashboard's snapshot during a navigation, is no evidence.
  const snapshot = useMemo(() => {
    const given = props.snapshot;
    return isSnapshot(given) && (!dashboard || dashboard === (given.dashboard ?? dashboard))
      ? given
      : undefined;
  }, [props.snapshot, dashboard]);

  const polls = Boolean(endpoint || props.fetcher);
  const scopeKey = JSON.stringify(scopeOf(props, snapshot));
  const [store, scope] = useMemo(() => {
    const parsed: Scope = JSON.parse(scopeKey);
    return [createStore({ ...props, snapshot, polls, ids: parsed.sources }), parsed];
    // Another scope or server starts afresh. Other props reach the store through effects.
    // oxlint-disable-next-line react/exhaustive-deps
  }, [scopeKey, endpoint, polls]);

  // Inline callbacks and headers are new in every render, and must not restart the polling.
  const current = useRef(props);
  useEffect(() => {
    current.current = props;
  });

  useEffect(() => {
    store.setSnapshot(snapshot);
    store.setWording({ locale, messages, timeZone });
    store.tick();
  }, [store, snapshot, locale, messages, timeZone]);

  useEffect(() => startAnnouncing(store), [store]);

  const appClient = useContext(QueryClientContext);
  useEffect(() => {
    if (!polls) return;
    const client = appClient ?? new QueryClient();
    const catchUp = createCatchUp(store, client);
    return startPolling(
      store,
      client,
      intervalMs,
      (signal) => requestSnapshot(current.current, scope, signal),
      () => void catchUp(current.current.onNewData),
    );
  }, [store, scope, polls, appClient, intervalMs]);

  return <StoreContext.Provider value={store}>{props.children}</StoreContext.Provider>;
}
