import { QueryClient, QueryClientProvider, useQuery } from "@tanstack/react-query";
import { fireEvent, screen, within } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { fakeSnapshot } from "../../packages/core/testing.js";
import {
  badge,
  banner,
  fakeServer,
  HOUR,
  MINUTE,
  NOW,
  Page,
  pass,
  POLL,
  show,
  status,
  withFakeTime,
} from "./harness.js";

withFakeTime();

function Chart({ source, queryFn }) {
  useQuery({ queryKey: [source], queryFn, retry: false, meta: { freshnessSources: [source] } });
  return null;
}

/** A page whose orders pass their limit in two minutes, just before a load arrives. */
async function openPage(props = {}) {
  const server = fakeServer({ orders: 118 * MINUTE, stock: MINUTE });
  const client = new QueryClient();
  const page = (snapshot) => (
    <QueryClientProvider client={client}>
      <Page snapshot={snapshot} fetcher={server.fetcher} {...props} />
    </QueryClientProvider>
  );
  const first = server.snapshot();
  const { rerender } = await show(page(first));
  server.load();
  return { server, first, navigate: (snapshot) => rerender(page(snapshot)) };
}

const isBehind = () => badge().textContent.includes("Newer data");

test("a page left on old data says so at its own deadline, and offers to reload", async () => {
  await openPage();
  await pass(2 * MINUTE);
  expect([status(), isBehind()]).toEqual(["fresh", false]);
  await pass(1);
  expect([status(), badge().textContent]).toEqual([
    "warning",
    "orders: Late · Updated 2 hours ago · Newer data available",
  ]);
  expect(banner()).toHaveTextContent(/^Some data is late · Newer data available/);
  expect(within(banner()).getByRole("button", { name: "Reload" })).toBeVisible();
  fireEvent.click(badge());
  expect(within(screen.getByRole("dialog")).getByRole("button", { name: "Reload" })).toBeVisible();
});

test("refetches only the queries tagged with a source that advanced, once", async () => {
  const [orders, stock] = [vi.fn(async () => 1), vi.fn(async () => 1)];
  await openPage({
    children: (
      <>
        <Chart source="orders" queryFn={orders} />
        <Chart source="stock" queryFn={stock} />
      </>
    ),
  });
  await pass(5 * MINUTE);
  expect([orders.mock.calls.length, stock.mock.calls.length]).toEqual([2, 1]);
  expect([status(), isBehind()]).toEqual(["fresh", false]);
});

test("a tagged query that fails leaves the page behind until it succeeds", async () => {
  const queryFn = vi.fn(async () => 1);
  await openPage({ onNewData: () => true, children: <Chart source="orders" queryFn={queryFn} /> });
  queryFn.mockRejectedValue(new Error("down"));
  await pass(5 * MINUTE);
  expect(isBehind()).toBe(true);
  queryFn.mockResolvedValue(2);
  await pass(POLL + 1);
  expect(isBehind()).toBe(false);
});

test("calls onNewData once for each advance, and waits for it", async () => {
  const onNewData = vi.fn(() => new Promise((resolve) => setTimeout(resolve, 4 * MINUTE, true)));
  await openPage({ onNewData });
  await pass(3 * MINUTE);
  expect(isBehind()).toBe(true);
  await pass(3 * MINUTE);
  expect(isBehind()).toBe(false);
  expect(onNewData.mock.calls).toEqual([[["orders"]]]);
});

test("an onNewData that fails is tried again", async () => {
  const onNewData = vi.fn().mockRejectedValue(new Error("down"));
  await openPage({ onNewData });
  await pass(3 * MINUTE);
  expect(isBehind()).toBe(true);
  onNewData.mockResolvedValue(true);
  await pass(2 * MINUTE);
  expect(isBehind()).toBe(false);
});

test("a new snapshot catches the page up, and going back to a cached one does not", async () => {
  const { server, first, navigate } = await openPage();
  await pass(3 * MINUTE);
  navigate(server.snapshot());
  expect(isBehind()).toBe(false);
  navigate(first);
  expect(isBehind()).toBe(true);
});

test("HTML that is hours old is behind after the first answer", async () => {
  const snapshot = fakeSnapshot("fresh", { now: NOW - 9 * HOUR });
  await show(<Page snapshot={snapshot} fetcher={fakeServer().fetcher} />);
  expect([status(), isBehind()]).toEqual(["stale", true]);
});

test("with no snapshot and no onNewData, the first answer is the page's reading", async () => {
  const server = fakeServer({ orders: 118 * MINUTE });
  await show(<Page fetcher={server.fetcher} />);
  server.load();
  await pass(3 * MINUTE);
  expect(isBehind()).toBe(true);
});

test("an outage that has ended is not what a page that is behind reports", async () => {
  const snapshot = fakeSnapshot({ orders: { age: "150m", status: "unknown" } });
  await show(<Page snapshot={snapshot} fetcher={fakeServer().fetcher} />);
  expect([status(), isBehind()]).toEqual(["warning", true]);
});

test("newer data is offered even when another source is worse", async () => {
  const snapshot = fakeSnapshot({ orders: "warning", stock: "fresh" });
  await show(<Page snapshot={snapshot} fetcher={fakeServer().fetcher} />);
  expect(badge().textContent).toBe("stock: Freshness unknown · Newer data available");
  expect(banner()).toHaveTextContent(/^Data freshness is unknown · Newer data available/);
});

test("a source's first rows count as new data", async () => {
  const onNewData = vi.fn(() => true);
  await show(
    <Page
      snapshot={fakeSnapshot("unknown")}
      fetcher={fakeServer().fetcher}
      onNewData={onNewData}
    />,
  );
  await pass(MINUTE);
  expect(onNewData.mock.calls).toEqual([[["orders"]]]);
  expect(status()).toBe("fresh");
});

test.each([true, false])(
  "a cached query from before the newest record is old data (snapshot given: %s)",
  async (hasSnapshot) => {
    const server = fakeServer({ orders: MINUTE, stock: 90 * MINUTE });
    const client = new QueryClient({ defaultOptions: { queries: { staleTime: Infinity } } });
    client.setQueryData(["orders"], "old", { updatedAt: NOW - 9 * HOUR });
    client.setQueryData(["stock"], "current", { updatedAt: NOW - HOUR });
    const [orders, stock] = [vi.fn(async () => "new"), vi.fn(async () => "current")];
    orders.mockRejectedValueOnce(new Error("down"));
    await show(
      <QueryClientProvider client={client}>
        <Page snapshot={hasSnapshot ? server.snapshot() : undefined} fetcher={server.fetcher}>
          <Chart source="orders" queryFn={orders} />
          <Chart source="stock" queryFn={stock} />
        </Page>
      </QueryClientProvider>,
    );
    expect([status(), badge().textContent]).toEqual([
      "stale",
      "orders: Stale · Updated 9 hours ago · Newer data could not be loaded",
    ]);
    await pass(4 * POLL);
    expect([status(), client.getQueryData(["orders"])]).toEqual(["fresh", "new"]);
    expect([orders.mock.calls.length, stock.mock.calls.length]).toEqual([2, 1]);
  },
);

test("a new snapshot does not vouch for a tagged query that was not fetched again", async () => {
  const queryFn = vi.fn(async () => 1);
  const { server, navigate } = await openPage({
    children: <Chart source="orders" queryFn={queryFn} />,
  });
  // The load's newest record is no later than the query's fetch, so the times alone tell nothing.
  navigate(server.snapshot());
  queryFn.mockRejectedValue(new Error("down"));
  await pass(3 * MINUTE);
  expect(isBehind()).toBe(true);
  queryFn.mockResolvedValue(2);
  await pass(POLL + 1);
  expect([status(), isBehind()]).toEqual(["fresh", false]);
});
