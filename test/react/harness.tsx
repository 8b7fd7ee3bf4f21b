import { act, cleanup, render } from "@testing-library/react";
import { afterEach, beforeEach, expect, vi } from "vitest";
import { fakeSnapshot } from "../../packages/core/testing.js";
import { FreshnessBadge, FreshnessProvider, StaleBanner } from "../../packages/react/index.js";

export const NOW = Date.parse("2026-06-15T12:00:00Z");
export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const POLL = 15_000;

/** Freezes time, and fails any test in which React complains. */
export function withFakeTime() {
  beforeEach(() => {
    vi.useFakeTimers({ now: NOW });
    vi.spyOn(console, "error").mockImplementation(() => {});
    vi.spyOn(console, "warn").mockImplementation(() => {});
  });
  afterEach(() => {
    cleanup();
    const complaints = vi.mocked(console.error).mock.calls;
    vi.restoreAllMocks();
    vi.unstubAllGlobals();
    vi.useRealTimers();
    expect(complaints).toEqual([]);
  });
}

/** What the developer was told since the last call. */
export function takeMistakes() {
  return vi.mocked(console.error).mock.calls.splice(0).flat();
}

export const pass = (ms = 0) => act(() => vi.advanceTimersByTimeAsync(ms));
export const iso = (ms) => new Date(ms).toISOString();
export const badge = () => document.querySelector<HTMLElement>(".fk-badge")!;
export const banner = () => document.querySelector<HTMLElement>(".fk-banner")!;
export const status = () => badge().dataset.status;

export function Page({ children = null, ...props }) {
  return (
    <FreshnessProvider {...props}>
      <StaleBanner />
      <FreshnessBadge />
      {children}
    </FreshnessProvider>
  );
}

export async function show(element) {
  const result = render(element);
  await pass();
  return result;
}

/** A server with a clock of its own, which no change to the viewer's date moves. */
export function fakeServer(ages: Record<string, number> = { orders: 4 * MINUTE }, fields = {}) {
  const startMs = performance.now();
  const asOf = Object.fromEntries(Object.entries(ages).map(([id, age]) => [id, NOW - age]));
  const server = {
    extraMs: 0,
    now: () => NOW + performance.now() - startMs + server.extraMs,
    load(id = "orders") {
      asOf[id] = server.now();
    },
    snapshot: () =>
      fakeSnapshot(
        Object.fromEntries(
          Object.entries(asOf).map(([id, ms]) => [id, { asOf: iso(ms), ...fields }]),
        ),
        { now: server.now() },
      ),
    fetcher: vi.fn(async (_request?) => server.snapshot()),
  };
  return server;
}

export function setHidden(hidden: boolean) {
  vi.spyOn(document, "hidden", "get").mockReturnValue(hidden);
  vi.spyOn(document, "visibilityState", "get").mockReturnValue(hidden ? "hidden" : "visible");
  act(() => void document.dispatchEvent(new Event("visibilitychange", { bubbles: true })));
}
