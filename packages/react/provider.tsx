"use client";

import { QueryClient, QueryClientContext } from "@tanstack/react-query";
import { useContext, useEffect, useMemo, type ReactElement, type ReactNode } from "react";
import { DAY_MS, parseDuration } from "../core/shared.js";
import { startAnnouncing } from "./announcer.js";
import { isSnapshot } from "./is-snapshot.js";
import type { ProviderOptions, Scope } from "./options.js";
import { startPolling } from "./poll.js";
import { createStore, takePageSnapshot } from "./store.js";
import { StoreContext } from "./use-freshness.js";

export interface FreshnessProviderProps extends ProviderOptions {
  children?: ReactNode;
}

/**
 * Ages a snapshot and polls for new ones, with one query and one timer however many badges.
 *
 * @example <FreshnessProvider snapshot={snapshot} endpoint="/api/freshness">…</FreshnessProvider>
 */
export function FreshnessProvider(props: FreshnessProviderProps): ReactElement {
  const { sources, pollInterval = "15s" } = props;
  const intervalMs = typeof pollInterval === "string" ? parseDuration(pollInterval)! : pollInterval;
  if (!(intervalMs > 0 && intervalMs <= DAY_MS)) {
    throw new Error(`pollInterval: cannot use "${pollInterval}"; try "15s"`);
  }
  // Anything else, such as the last dashboard's snapshot during a navigation, is no evidence.
  const snapshot = isSnapshot(props.snapshot, props.dashboard) ? props.snapshot : undefined;
  const dashboard = props.dashboard ?? (!sources && snapshot?.dashboard);
  const ids = sources ?? snapshot?.sources.map((source) => source.id);
  const scope: Scope = dashboard ? { dashboard } : ids ? { sources: [ids].flat() } : {};

  const polls = Boolean(props.endpoint || props.fetcher);
  const scopeKey = JSON.stringify([scope, props.endpoint, polls]);

  // Another scope or server starts afresh. Other props reach the store through effects, so that
  // inline callbacks and headers do not restart the polling.
  // oxlint-disable-next-line react/exhaustive-deps
  const store = useMemo(() => createStore(props, scope, snapshot), [scopeKey]);

  useEffect(() => {
    if (store.options === props) return;
    if (snapshot && snapshot !== store.options.snapshot) takePageSnapshot(store, snapshot);
    // oxlint-disable-next-line react/immutability -- the store lives outside React
    store.options = props;
    store.tick();
  });
  useEffect(() => startAnnouncing(store), [store]);

  const appClient = useContext(QueryClientContext);
  useEffect(() => {
    if (polls) return startPolling(store, appClient ?? new QueryClient(), intervalMs);
  }, [store, polls, appClient, intervalMs]);

  return <StoreContext.Provider value={store}>{props.children}</StoreContext.Provider>;
}
