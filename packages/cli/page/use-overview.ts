import { useCallback, useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { FreshnessSnapshot } from "../../core/shared.js";
import { useSearch } from "./address.js";
import type { Overview } from "./data.js";
import { getJson, TokenRefused } from "./token.js";

/** Long enough to make one request of a word that is typed, and too short to notice. */
const PAUSE_MS = 60;

export interface PollRequest {
  signal: AbortSignal;
  check?: boolean;
}

export interface Answer {
  /** The address that it is for, which is not yet the browser's while the next one loads. */
  search: string;
  overview: Overview;
}

export interface Polled {
  answer: Answer | undefined;
  /** How the last request ended. */
  outcome: "answered" | "failed" | "refused";
  /** For the provider, which decides when to poll. */
  fetcher: (request: PollRequest) => Promise<FreshnessSnapshot>;
  /** Asks now, without waiting for a request that began before some change. Never rejects. */
  reload: () => Promise<void>;
}

/** Asks again if the reader has moved on meanwhile: one id means another tenant at another address. */
async function askForAddress(request: PollRequest): Promise<Answer> {
  const { search } = location;
  const params = new URLSearchParams(search);
  if (request.check) params.set("check", "true");
  const overview = await getJson<Overview>(`overview.json?${params}`, request.signal);
  return search === location.search ? { search, overview } : askForAddress(request);
}

/** One request serves the whole page, however many sources and dashboards it shows. */
export function useOverview(): Polled {
  const search = useSearch();
  const [answer, setAnswer] = useState<Answer>();
  // An object, so that a second refusal draws the page again.
  const [{ outcome }, setLast] = useState<Pick<Polled, "outcome">>({ outcome: "answered" });
  const turns = useRef({ begun: 0, taken: 0 });

  const fetcher = useCallback<Polled["fetcher"]>(async (request) => {
    const turn = ++turns.current.begun;
    // A slow answer must not bring back a notice that was ended.
    const isLatest = () => turn > turns.current.taken;
    try {
      const next = await askForAddress(request);
      if (isLatest()) {
        turns.current.taken = turn;
        // At once, or the provider would take these sources for the rows that it still draws.
        flushSync(() => {
          setAnswer(next);
          setLast({ outcome: "answered" });
        });
      }
      return next.overview.snapshot;
    } catch (error) {
      // The provider ends requests that it no longer needs, and counts those that hung itself.
      const isCancelled = error instanceof DOMException && error.name === "AbortError";
      if (isLatest() && !isCancelled) {
        setLast({ outcome: error instanceof TokenRefused ? "refused" : "failed" });
      }
      throw error;
    }
  }, []);

  const reload = useCallback(async () => {
    // `outcome` tells of a failure.
    await fetcher({ signal: AbortSignal.timeout(10_000) }).catch(() => {});
  }, [fetcher]);

  const isBehind = answer !== undefined && answer.search !== search;
  useEffect(() => {
    if (!isBehind) return;
    const timer = setTimeout(reload, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [isBehind, search, reload]);

  return { answer, outcome, fetcher, reload };
}
