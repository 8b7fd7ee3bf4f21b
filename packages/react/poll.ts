import { QueryObserver, type QueryClient } from "@tanstack/react-query";
import { createCatchUp } from "./catch-up.js";
import { stopwatchMs } from "./clock.js";
import { hasReadableTimes, isSnapshot } from "./is-snapshot.js";
import { takeAnswer, type Store } from "./store.js";

const TIMEOUT_MS = 10_000;
/** Proxies refuse long URLs. Past this the request is for all sources, and the store picks. */
const MAX_IDS_LENGTH = 2000;

async function request(store: Store, signal: AbortSignal): Promise<unknown> {
  const { endpoint, headers, credentials, fetcher } = store.options;
  if (fetcher) return fetcher({ ...store.scope, signal });
  const query = new URLSearchParams(store.scope as Record<string, string>).toString();
  const url = endpoint! + (endpoint!.includes("?") ? "&" : "?") + query;
  const response = await fetch(query && query.length < MAX_IDS_LENGTH ? url : endpoint!, {
    headers: typeof headers === "function" ? await headers() : headers,
    credentials,
    signal,
    cache: "no-store",
  });
  return response.ok ? response.json() : response;
}

/**
 * Polls until the returned function is called.
 *
 * TanStack Query decides when to ask. Answers go straight to the store and are never read back
 * from its cache, so restored, placeholder or selected data cannot pass for a live answer.
 */
export function startPolling(store: Store, client: QueryClient, intervalMs: number): () => void {
  const catchUp = createCatchUp(store, client);
  let lostMs = 0;

  // Never throws: the app's global error handlers are not for this query.
  async function poll({ signal }: { signal: AbortSignal }) {
    const sentMs = stopwatchMs();
    const controller = new AbortController();
    let timeout: ReturnType<typeof setTimeout> | undefined;
    const answer = await new Promise((resolve) => {
      // Ends the wait even for a fetcher that ignores its signal.
      const giveUp = (signal.onabort = () => {
        resolve("timeout");
        controller.abort();
      });
      timeout = setTimeout(giveUp, Math.min(intervalMs, TIMEOUT_MS));
      request(store, controller.signal).then(resolve, resolve);
    });
    clearTimeout(timeout);
    lostMs = 0;
    if (isSnapshot(answer, store.scope.dashboard) && hasReadableTimes(answer)) {
      takeAnswer(store, answer, sentMs);
      void catchUp();
    } else if (!signal.aborted) {
      lostMs = stopwatchMs() - sentMs;
      if (!store.failures++) console.warn("freshness-kit:", answer);
    }
    store.tick();
    return null;
  }

  // Every option that decides when to fetch is pinned, against the app's own defaults.
  const observer = new QueryObserver(client, {
    // A key that no restored cache and no other provider can hold.
    queryKey: ["freshness-kit", Math.random()],
    queryFn: poll,
    enabled: true,
    staleTime: 0,
    gcTime: 0,
    initialData: undefined,
    persister: undefined,
    networkMode: "always",
    refetchOnWindowFocus: true,
    refetchOnReconnect: true,
    refetchIntervalInBackground: false,
    // Time lost to a hung request does not put off the next one.
    refetchInterval: () => Math.max(1, intervalMs - lostMs),
  });
  observer.subscribe(() => {});
  store.refetch = () => observer.refetch();
  client.mount();

  return () => {
    observer.destroy();
    client.unmount();
  };
}
