import type { QueryClient, QueryKey } from "@tanstack/react-query";
import { audienceOf, newId } from "./account.js";
import { isFor } from "./is-snapshot.js";
import { CACHE_MS, cachedAnswer, startPolling, type Polling } from "./poll.js";
import { headersOf, type PollOutcome } from "./request.js";
import { digestOfHeaders, type ClientSettings } from "./settings.js";
import type { Answer } from "./state.js";
import type { Tools } from "./tools.js";

function sharedKeyOf(settings: ClientSettings): QueryKey {
  return ["freshness-kit", settings.scope, audienceOf(settings)];
}

/** The last answer that another client of this scope and audience got, if it is recent. */
export function lastAnswer(queryClient: QueryClient, settings: ClientSettings): Answer | undefined {
  const { scope, tenant, headers } = settings;
  const answer = cachedAnswer(queryClient, sharedKeyOf(settings));
  if (!answer || !isFor(answer.snapshot, scope.dashboard, tenant)) return undefined;
  // A cookie or a function can change hands unseen, so only a named tenant vouches for it.
  return tenant || !(answer.snapshot.tenant || typeof headers === "function") ? answer : undefined;
}

export interface Connection extends Polling {
  update: (settings: ClientSettings) => void;
}

/**
 * Polls under the key that all clients of one scope and audience share. `onOtherAccount` is told
 * when a new `headers` function gives other values than were last sent.
 */
export function connect(
  first: ClientSettings,
  tools: Tools,
  queryClient: QueryClient,
  isCacheShared: boolean,
  take: (outcome: PollOutcome) => void,
  onOtherAccount: () => void,
): Connection {
  let settings = first;
  let sentDigest: number | undefined;
  /** Set once a function has been replaced: it may now ask for anyone, so nothing more is shared. */
  let ownKey: QueryKey | undefined;

  const digest = async (of: ClientSettings) => digestOfHeaders(await headersOf(of));

  const notingHeaders = (of: ClientSettings): ClientSettings => ({
    ...of,
    async headers() {
      const headers = (await headersOf(of)) ?? {};
      sentDigest = digestOfHeaders(headers);
      return headers;
    },
  });

  function poll() {
    // Others may go on using a shared query, so it keeps the options that its key stands for.
    const shared = !ownKey && settings;
    const queryKey = ownKey ?? sharedKeyOf(first);
    const query = { queryKey, gcTime: shared && isCacheShared ? CACHE_MS : 0 };
    return startPolling(tools, queryClient, query, () => notingHeaders(shared || settings), take);
  }
  let polling = poll();

  async function compareHeaders(before: ClientSettings, next: ClientSettings) {
    const sent = sentDigest ?? (await digest(before));
    const given = await digest(next);
    // Values that differ at each call, such as a request id, tell nothing of the account.
    if (given !== sent && given === (await digest(next))) onOtherAccount();
  }

  return {
    refresh: () => polling.refresh(),
    check: () => polling.check(),
    stop: () => polling.stop(),
    update(next) {
      const before = settings;
      settings = next;
      const hasNewHeaders = typeof next.headers === "function" && next.headers !== before.headers;
      // Headers that cannot be had fail the next poll, which says why.
      if (hasNewHeaders && !next.fetcher) compareHeaders(before, next).catch(() => {});
      const mustLeave = !ownKey && (hasNewHeaders || next.fetcher !== before.fetcher);
      if (mustLeave) ownKey = [...sharedKeyOf(first), newId()];
      if (mustLeave || next.intervalMs !== before.intervalMs) {
        polling.stop();
        polling = poll();
      }
    },
  };
}
