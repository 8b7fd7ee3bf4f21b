import { QueryObserver, type QueryClient } from "@tanstack/react-query";
import type { FreshnessSnapshot } from "../core/snapshot.js";
import { stopwatchMs } from "./clock.js";
import { isSnapshot } from "./is-snapshot.js";
import type { Store } from "./store.js";

/** What to ask for: a dashboard, some sources, or (neither) every source. */
export interface Scope {
  dashboard?: string;
  sources?: string[];
}

/** Gets a snapshot by other means than `endpoint`. `signal` aborts at the timeout. */
export type Fetcher = (request: Scope & { signal: AbortSignal }) => Promise<FreshnessSnapshot>;

export interface RequestOptions {
  /** The URL of the snapshot route, such as `"/api/freshness"`. */
  endpoint?: string;
  /** Sent to `endpoint`. A function is called for each poll, for tokens that expire. */
  headers?: HeadersInit | (() => HeadersInit | Promise<HeadersInit>);
  /** As in `fetch`. Use `"include"` for cookies on another origin. */
  credentials?: RequestCredentials;
  /** Replaces `endpoint`, for GraphQL or an API client. */
  fetcher?: Fetcher;
}

const TIMEOUT_MS = 10_000;
/** Proxies refuse long URLs. Past this the request is for all sources, and the store picks. */
const MAX_IDS_LENGTH = 2000;

export async function requestSnapshot(
  { endpoint = "", headers, credentials, fetcher }: RequestOptions,
  scope: Scope,
  signal: AbortSignal,
): Promise<unknown> {
  if (fetcher) return fetcher({ ...scope, signal });
  const name = scope.dashboard ? "dashboard" : "sources";
  const value = encodeURIComponent(String(scope[name] ?? ""));
  const query = `${endpoint.includes("?") ? "&" : "?"}${name}=${value}`;
  const response = await fetch(endpoint + (value && value.length < MAX_IDS_LENGTH ? query : ""), {
    headers: typeof headers === "function" ? await headers() : headers,
    credentials,
    signal,
    cache: "no-store",
  });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response.json();
}

let pollCount = 0;

/**
 * Polls until the returned function is called.
 *
 * TanStack Query decides when to ask. Answers go straight to the store and are never read back
 * from its cache, so restored, placeholder or selected data cannot pass for a live answer.
 */
export function startPolling(
  store: Store,
  client: QueryClient,
  intervalMs: number,
  request: (signal: AbortSignal) => Promise<unknown>,
  onAnswer: () => void,
): () => void {
  let controller: AbortController | undefined;
  let isStopped = false;
  let lostMs: number | undefined;

  async function poll() {
    const sentMs = stopwatchMs();
    const current = (controller = new AbortController());
    const timeout = setTimeout(() => current.abort(), Math.min(intervalMs, TIMEOUT_MS));
    try {
      // The race ends the wait even for a fetcher that ignores its signal.
      const answer = await Promise.race([
        request(current.signal),
        new Promise((_, reject) => (current.signal.onabort = () => reject(current.signal.reason))),
      ]);
      if (!isSnapshot(answer)) throw new Error("the answer is not a snapshot");
      lostMs = undefined;
      store.receive(answer, sentMs);
      onAnswer();
    } catch (error) {
      if (isStopped) return null;
      if (lostMs === undefined) console.warn("freshness-kit: a poll failed:", error);
      lostMs = stopwatchMs() - sentMs;
      store.fail();
    } finally {
      clearTimeout(timeout);
    }
    store.tick();
    // Never throws: the app's global error handlers are not for this query.
    return null;
  }

  // Every option that decides when to fetch is pinned, against the app's own defaults.
  const observer = new QueryObserver(client, {
    queryKey: ["freshness-kit", pollCount++],
    queryFn: poll,
    enabled: true,
    staleTime: 0,
    gcTime: 0,
    persister: undefined,
    networkMode: "always",
    refetchOnMount: true,
    refetchOnWindowFocus: true,
    refetchOnReconnect: true,
    refetchIntervalInBackground: false,
    // Time lost to a hung request does not put off the next one.
    refetchInterval: () => Math.max(1, intervalMs - (lostMs ?? 0)),
  });
  const unsubscribe = observer.subscribe(() => {});
  store.refetch = () => observer.refetch({ cancelRefetch: false });
  client.mount();

  return () => {
    isStopped = true;
    store.refetch = undefined;
    controller?.abort();
    unsubscribe();
    client.unmount();
  };
}
