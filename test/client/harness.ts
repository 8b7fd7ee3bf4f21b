import { afterEach, beforeEach, onTestFinished, vi } from "vitest";
import { createClient, readSettings } from "../../packages/client/index.js";
import { fakeSnapshot } from "../../packages/core/testing.js";

// TanStack Query sets no intervals where there is no `window`, which it looks for as it loads.
vi.stubGlobal("window", {});
export const {
  InfiniteQueryObserver,
  notifyManager,
  QueryClient,
  QueryObserver,
  replaceEqualDeep,
} = await import("@tanstack/query-core");

export const NOW = Date.parse("2026-06-15T12:00:00Z");
export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const POLL = 15_000;

export const TOOLS = {
  QueryClient,
  QueryObserver,
  notifyManager,
  replaceEqualDeep,
  isHidden: () => false,
  onWake: () => () => {},
};

export function withFakeTime() {
  beforeEach(() => {
    vi.useFakeTimers({ now: NOW });
    vi.spyOn(console, "warn").mockImplementation(() => {});
  });
  afterEach(() => {
    vi.restoreAllMocks();
    vi.useRealTimers();
  });
}

export const pass = (ms = 0) => vi.advanceTimersByTimeAsync(ms);
export const iso = (ms) => new Date(ms).toISOString();

/** A running client. */
export function open(options, queryClient?) {
  const client = createClient(readSettings(options), TOOLS, queryClient);
  const stops = [client.subscribe(() => {}), client.start(() => {})];
  const close = () => stops.splice(0).forEach((stop) => stop());
  onTestFinished(close);
  const summary = (sources?, tie?) => client.getPage().summarize(sources, tie);
  return { client, close, summary, text: () => summary().label.text };
}

/** A server with one source, whose fields can be changed at any time. */
export function serve(fields = {}, options = {}) {
  const server = {
    orders: { asOf: iso(NOW - 30 * MINUTE), ...fields },
    aheadMs: 0,
    snapshot: () =>
      fakeSnapshot({ orders: server.orders }, { now: Date.now() + server.aheadMs, ...options }),
    fetcher: vi.fn(async () => server.snapshot()),
  };
  return server;
}

/** A tagged query that is on the page. */
export function mountChart(queryClient, queryFn, options = {}) {
  const observer = new QueryObserver(queryClient, {
    queryKey: ["chart"],
    queryFn,
    retry: false,
    staleTime: Infinity,
    meta: { freshnessSources: ["orders"] },
    ...options,
  });
  const unmount = observer.subscribe(() => {});
  onTestFinished(unmount);
  return { unmount, data: () => observer.getCurrentResult().data };
}
