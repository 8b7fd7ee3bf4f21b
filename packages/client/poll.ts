import type { QueryClient, QueryKey } from "@tanstack/react-query";
import { MINUTE_MS } from "../core/shared.js";
import { stopwatchMs } from "./clock.js";
import { requestSnapshot, timeoutMsOf, type PollOutcome } from "./request.js";
import type { ClientSettings } from "./settings.js";
import type { Answer } from "./state.js";
import type { Tools } from "./tools.js";

/** How long an answer may stand in for the first poll of the next page. */
export const CACHE_MS = MINUTE_MS;

/**
 * What each value that a poll put in a cache stands for. Restored, initial and placeholder data
 * is not in here, so it cannot pass for a live answer.
 */
const outcomes = new WeakMap<object, [QueryClient, PollOutcome]>();

/** The cache shows the snapshot, and never a failure's cause, which may hold a token. */
function toData(queryClient: QueryClient, outcome: PollOutcome): object {
  const data = { snapshot: outcome.kind === "answer" ? outcome.snapshot : null };
  outcomes.set(data, [queryClient, outcome]);
  return data;
}

function outcomeOf(queryClient: QueryClient, data: object | undefined): PollOutcome | undefined {
  const [owner, outcome] = (data && outcomes.get(data)) ?? [];
  return owner === queryClient ? outcome : undefined;
}

export function cachedAnswer(queryClient: QueryClient, queryKey: QueryKey): Answer | undefined {
  const outcome = outcomeOf(queryClient, queryClient.getQueryData(queryKey));
  const isRecent = outcome?.kind === "answer" && stopwatchMs() - outcome.sentMs <= CACHE_MS;
  return isRecent ? outcome : undefined;
}

export interface Polling {
  /** Joins a request that is under way, so that asking often never hides one that hangs. */
  refresh: () => Promise<unknown>;
  /** Asks the server to check its sources first, in a request of its own. */
  check: () => Promise<unknown>;
  stop: () => void;
}

/** TanStack Query decides when to ask, and gives each outcome to all who poll under one key. */
export function startPolling(
  { QueryObserver }: Tools,
  queryClient: QueryClient,
  query: { queryKey: QueryKey; gcTime: number },
  getSettings: () => ClientSettings,
  take: (outcome: PollOutcome) => void,
): Polling {
  let cancelledMs = 0;
  let isCheckDue = false;

  // Never throws: the app's global error handlers are not for this query.
  async function queryFn({ signal }: { signal: AbortSignal }) {
    const check = isCheckDue;
    isCheckDue = false;
    const outcome = await requestSnapshot(getSettings(), check, signal);
    const data = toData(queryClient, outcome);
    // An app that invalidates every query every few seconds restarts a hung request before its
    // timeout. The time of those requests adds up to one.
    cancelledMs = signal.aborted && outcome.kind === "failure" ? cancelledMs + outcome.waitedMs : 0;
    if (cancelledMs >= timeoutMsOf(getSettings())) {
      cancelledMs = 0;
      queryClient.setQueryData(query.queryKey, data);
    }
    return data;
  }

  // Every option that bears on fetching or on the data is pinned, against the app's own defaults.
  const observer = new QueryObserver<object>(queryClient, {
    ...query,
    queryFn,
    enabled: true,
    staleTime: 0,
    meta: undefined,
    select: undefined,
    initialData: undefined,
    placeholderData: undefined,
    persister: undefined,
    structuralSharing: false,
    notifyOnChangeProps: ["data"],
    networkMode: "always",
    refetchOnMount: "always",
    refetchOnWindowFocus: "always",
    refetchOnReconnect: "always",
    refetchIntervalInBackground: false,
    refetchInterval({ state }) {
      const outcome = outcomeOf(queryClient, state.data);
      // Time lost to a hung request does not put off the next one.
      const lostMs =
        outcome?.kind === "failure" && state.fetchStatus === "idle" && outcome.waitedMs;
      return Math.max(1, getSettings().intervalMs - (lostMs || 0));
    },
  });
  let taken = observer.getCurrentResult().data;
  observer.subscribe(({ data }) => {
    const outcome = data !== taken && outcomeOf(queryClient, data);
    taken = data;
    if (outcome) take(outcome);
  });
  queryClient.mount();

  const refresh = () => observer.refetch({ cancelRefetch: false });
  return {
    refresh,
    async check() {
      isCheckDue = true;
      await refresh();
      // That only joined a poll which had left before.
      if (isCheckDue) await refresh();
    },
    stop() {
      isCheckDue = false;
      observer.destroy();
      queryClient.unmount();
    },
  };
}
