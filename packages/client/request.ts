import { stopwatchMs } from "./clock.js";
import { isSnapshot } from "./is-snapshot.js";
import type { ClientSettings } from "./settings.js";
import type { Answer } from "./state.js";

const TIMEOUT_MS = 10_000;
/** Proxies refuse long URLs. Past this the request is for all sources, and the client picks. */
const MAX_IDS_LENGTH = 2000;

export interface PollFailure {
  kind: "failure";
  /** For the developer. */
  cause: unknown;
  waitedMs: number;
}

export type PollOutcome = Answer | PollFailure;

export async function headersOf({ headers }: ClientSettings): Promise<HeadersInit | undefined> {
  return typeof headers === "function" ? headers() : headers;
}

/** Rejects with the response unless its status is 2xx. */
export async function fetchJson(
  settings: ClientSettings,
  url: string,
  signal?: AbortSignal,
): Promise<unknown> {
  const { credentials } = settings;
  const headers = await headersOf(settings);
  const response = await fetch(url, { headers, credentials, signal, cache: "no-store" });
  if (!response.ok) throw response;
  return response.json();
}

/** Whether a request failed because the server would not have this reader. */
export function isRefusal({ cause }: PollFailure): boolean {
  return cause instanceof Response && (cause.status === 401 || cause.status === 403);
}

export function timeoutMsOf({ intervalMs }: ClientSettings): number {
  return Math.min(intervalMs, TIMEOUT_MS);
}

async function ask(
  settings: ClientSettings,
  check: boolean,
  signal: AbortSignal,
): Promise<unknown> {
  const { endpoint = "", fetcher, scope } = settings;
  if (fetcher) return fetcher({ ...scope, ...(check && { check }), signal });
  const ids = new URLSearchParams(scope as Record<string, string>).toString();
  const query = [ids.length < MAX_IDS_LENGTH && ids, check && "check=true"].filter(Boolean);
  const separator = endpoint.includes("?") ? "&" : "?";
  return fetchJson(settings, endpoint + (query.length ? separator + query.join("&") : ""), signal);
}

/** Never rejects, and ends on time even with a fetcher that ignores its signal. */
export function requestSnapshot(
  settings: ClientSettings,
  check: boolean,
  cancel: AbortSignal,
): Promise<PollOutcome> {
  const sentMs = stopwatchMs();
  const controller = new AbortController();
  return new Promise((resolve) => {
    function end(outcome: PollOutcome) {
      clearTimeout(timer);
      resolve(outcome);
    }
    function fail(cause: unknown) {
      end({ kind: "failure", cause, waitedMs: stopwatchMs() - sentMs });
    }
    function giveUp() {
      fail("The request timed out.");
      controller.abort();
    }
    const timer = setTimeout(giveUp, timeoutMsOf(settings));
    cancel.addEventListener("abort", giveUp);
    ask(settings, check, controller.signal)
      .then((body) =>
        isSnapshot(body) ? end({ kind: "answer", snapshot: body, sentMs }) : fail(body),
      )
      .catch(fail);
  });
}
