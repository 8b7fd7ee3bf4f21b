"use client";

import { useEffect, useRef, useState } from "react";
import { MINUTE_MS } from "../../core/shared.js";
import { useNowMs, useSummary } from "../use-page.js";
import { isHistory, type SourceHistory } from "./history.js";

const TIMEOUT_MS = 30_000;

export interface HistoryRequest {
  source: string;
  /** The start of the range, on the server's clock. It ends now. */
  from: string;
  signal: AbortSignal;
}

export type LoadHistory = (request: HistoryRequest) => Promise<unknown>;

export type Loaded =
  { kind: "loading" } | { kind: "failed" } | { kind: "history"; history: SourceHistory };

/**
 * Loads a history, and again each minute and when the source's status changes. It is in no shared
 * cache, and is dropped with its `key`, so that it cannot outlive the reader whom it was for.
 */
export function useHistory(
  source: string,
  rangeMs: number,
  key: string,
  load: LoadHistory | undefined,
): Loaded {
  const nowMs = useNowMs();
  const { state, isLoading } = useSummary(source);
  const [kept, setKept] = useState<{ key: string; loaded: Loaded }>();
  const latest = useRef({ load, nowMs });
  useEffect(() => {
    latest.current = { load, nowMs };
  });

  const minute = Math.floor(nowMs / MINUTE_MS);
  const isReady = load !== undefined && !isLoading;
  useEffect(() => {
    if (!isReady) return;
    const controller = new AbortController();
    const end = (loaded: Loaded) => {
      if (!controller.signal.aborted) setKept({ key, loaded });
      stop();
    };
    const stop = () => {
      clearTimeout(timer);
      controller.abort();
    };
    const timer = setTimeout(end, TIMEOUT_MS, { kind: "failed" });
    const from = new Date(latest.current.nowMs - rangeMs).toISOString();
    const ask = async () => latest.current.load?.({ source, from, signal: controller.signal });
    ask().then(
      (history) => end(isHistory(history) ? { kind: "history", history } : { kind: "failed" }),
      () => end({ kind: "failed" }),
    );
    return stop;
  }, [isReady, key, source, rangeMs, minute, state]);

  return kept?.key === key ? kept.loaded : { kind: "loading" };
}
