import { QueryClient, QueryClientProvider, useQuery } from "@tanstack/react-query";
import { screen } from "@testing-library/react";
import { createRef } from "react";
import { renderToString } from "react-dom/server";
import { expect, test, vi } from "vitest";
import { fakeSnapshot } from "../../packages/core/testing.js";
import { FreshnessBadge, FreshnessProvider, FreshnessTile } from "../../packages/react/index.js";
import {
  fakeServer,
  HOUR,
  MINUTE,
  NOW,
  pass,
  show,
  takeMistakes,
  withFakeTime,
} from "./harness.js";

withFakeTime();

const tile = (id = "tile") => document.getElementById(id);
const page = (snapshot, props = {}) => (
  <FreshnessProvider snapshot={snapshot}>
    <FreshnessTile id="tile" {...props}>
      {props.children ?? <input aria-label="Filter" />}
    </FreshnessTile>
  </FreshnessProvider>
);

test.each([
  ["fresh", "4 minutes ago"],
  ["warning", "Late · 2 hours old"],
  ["stale", "Stale · 6 hours old"],
  ["unknown", "Freshness unknown"],
  ["first-load", "Waiting for first load"],
])("a tile whose data is %s has the badge %j, on the server too", async (state, mark) => {
  await show(page(fakeSnapshot(state)));
  expect([tile().dataset.status, tile().textContent]).toEqual([state, mark]);
  expect(renderToString(page(fakeSnapshot(state))).includes("data-marked")).toBe(state !== "fresh");
});

test("turning late keeps what it holds, with its focus", async () => {
  const ref = createRef();
  await show(page(fakeSnapshot(), { ref, className: "card" }));
  const input = screen.getByLabelText("Filter");
  input.focus();
  await pass(4 * HOUR);
  expect(ref.current).toBe(document.querySelector(".fk-tile.card[data-marked]"));
  expect(input).toHaveFocus();
});

test("a badge inside it speaks of the tile, unless it names sources", async () => {
  const children = [<FreshnessBadge key={1} />, <FreshnessBadge key={2} sources="c" />];
  const snapshot = fakeSnapshot({ a: "warning", b: "stale", c: "fresh" });
  await show(page(snapshot, { sources: "a", badge: false, children }));
  const states = screen.getAllByRole("button").map((badge) => badge.dataset.status);
  expect(states).toEqual(["warning", "fresh"]);
});

test("gives its own coverage to a function", async () => {
  await show(
    page(fakeSnapshot(), { badge: false, children: ({ coverage }) => coverage(NOW - HOUR, NOW) }),
  );
  expect(tile().textContent).toBe("partial");
});

test("names query keys that are not a list of keys, and still gives the verdict", async () => {
  await show(page(fakeSnapshot("stale"), { queryKeys: ["revenue"] }));
  expect(tile().dataset.status).toBe("stale");
  expect(takeMistakes()).toEqual([expect.stringContaining("queryKeys: cannot use")]);
});

test("of two tiles on one source, only the one whose refetch failed looks old", async () => {
  const server = fakeServer({ orders: 118 * MINUTE });
  const queryFns = { good: vi.fn(async () => 1), bad: vi.fn(async () => 1) };
  function Chart({ name }) {
    useQuery({ queryKey: [name, 2026], queryFn: queryFns[name], retry: false });
    return null;
  }
  await show(
    <QueryClientProvider client={new QueryClient()}>
      <FreshnessProvider snapshot={server.snapshot()} fetcher={server.fetcher}>
        {["good", "bad"].map((name) => (
          <FreshnessTile key={name} id={name} sources="orders" queryKeys={[[name]]}>
            <Chart name={name} />
          </FreshnessTile>
        ))}
      </FreshnessProvider>
    </QueryClientProvider>,
  );
  queryFns.bad.mockRejectedValue(new Error("down"));
  server.load();
  await pass(3 * MINUTE);
  const marks = () => [tile("good").textContent, tile("bad").textContent];
  expect(marks()).toEqual(["3 minutes ago", "Late · 2 hours old · Newer data could not be loaded"]);
  queryFns.bad.mockResolvedValue(2);
  await pass(MINUTE);
  expect(marks()).toEqual(["4 minutes ago", "4 minutes ago"]);
  expect(queryFns.good).toHaveBeenCalledTimes(2);
});
