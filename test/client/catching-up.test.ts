import { expect, onTestFinished, test, vi } from "vitest";
import { fakeSnapshot } from "../../packages/core/testing.js";
import {
  HOUR,
  InfiniteQueryObserver,
  iso,
  MINUTE,
  mountChart,
  NOW,
  open,
  pass,
  POLL,
  QueryClient,
  serve,
  withFakeTime,
} from "./harness.js";

withFakeTime();

async function openChart(fields = {}) {
  const server = serve(fields);
  const cache = new QueryClient();
  const queryFn = vi.fn(async () => ({ ...server.orders }));
  const chart = mountChart(cache, queryFn);
  const page = open({ snapshot: server.snapshot(), fetcher: server.fetcher }, cache);
  await pass();
  return { ...page, server, cache, queryFn, chart };
}

test.each([
  ["its revision", { revision: "2" }, { revision: "1" }],
  ["its load time, where there is no revision", { lastLoadedAt: iso(NOW) }, {}],
  ["an earlier newest record", { asOf: iso(NOW - HOUR) }, {}],
  ["having no rows", { asOf: null, problem: { reason: "no-rows", meaning: "" } }, {}],
])(
  "a chart follows a change that shows only in %s, and the change back",
  async (_, change, fields) => {
    const { server, chart, queryFn } = await openChart(fields);
    for (const orders of [{ ...server.orders, ...change }, server.orders]) {
      server.orders = orders;
      await pass(3 * POLL);
      expect(chart.data()).toEqual(orders);
    }
    expect(queryFn).toHaveBeenCalledTimes(3);
  },
);

test("a failed check is no change of the data", async () => {
  const { server, queryFn } = await openChart();
  const { orders } = server;
  for (const next of [{ asOf: null, problem: { reason: "timeout", meaning: "" } }, orders]) {
    server.orders = next;
    await pass(POLL);
  }
  expect(queryFn).toHaveBeenCalledOnce();
});

test("while a refetch fails, the badge has the age of the rows on the page", async () => {
  const { server, queryFn, text } = await openChart();
  queryFn.mockRejectedValue(new Error("down"));
  server.orders = { asOf: iso(NOW) };
  await pass(2 * POLL);
  expect(text()).toBe("Updated 30 minutes ago · Newer data could not be loaded");
  queryFn.mockResolvedValue({});
  await pass(POLL + 1);
  expect(text()).toBe("Updated just now");
});

test("a chart that never loaded is unknown, and is tried again at each poll", async () => {
  const cache = new QueryClient();
  const queryFn = vi.fn().mockRejectedValue(new Error("down"));
  mountChart(cache, queryFn);
  const { summary } = open({ fetcher: serve().fetcher }, cache);
  await pass(POLL);
  expect(summary().verdicts).toMatchObject([
    { status: "unknown", causes: ["This data could not be loaded."] },
  ]);
  queryFn.mockResolvedValue(1);
  await pass(POLL + 1);
  expect(summary().status).toBe("fresh");
});

test("a fetch that began before a load does not vouch for it, and is never restarted", async () => {
  const { server, queryFn, chart, cache } = await openChart({ revision: "1" });
  queryFn.mockImplementation(() => {
    const rows = { ...server.orders };
    return new Promise((resolve) => setTimeout(resolve, MINUTE, rows));
  });
  void cache.invalidateQueries({ queryKey: ["chart"] });
  server.orders = { ...server.orders, revision: "2" };
  await pass(3 * MINUTE);
  expect([chart.data().revision, queryFn.mock.calls.length]).toEqual(["2", 3]);
});

test("a cached chart is fetched again on the next page if its source changed in between", async () => {
  const { server, queryFn, chart, cache, close } = await openChart({ revision: "1" });
  close();
  chart.unmount();
  server.orders = { ...server.orders, revision: "2" };
  await pass(2 * MINUTE);
  const again = mountChart(cache, queryFn);
  open({ snapshot: server.snapshot(), fetcher: server.fetcher }, cache);
  await pass();
  expect(again.data().revision).toBe("2");
});

test("data that the app sets by itself does not catch a chart up", async () => {
  const { server, queryFn, cache, text } = await openChart();
  queryFn.mockRejectedValue(new Error("down"));
  server.orders = { asOf: iso(NOW) };
  await pass(POLL);
  cache.setQueryData(["chart"], {});
  await pass();
  expect(text()).toBe("Updated 30 minutes ago");
});

test("a page that nothing reloads keeps the age of its snapshot", async () => {
  const server = serve();
  const { text } = open({ snapshot: server.snapshot(), fetcher: server.fetcher });
  server.orders = { asOf: iso(NOW) };
  await pass(POLL);
  expect(text()).toBe("Updated 30 minutes ago");
});

test("a page does not look fresher than a source whose rows were deleted", async () => {
  const server = serve();
  const { text } = open({ snapshot: server.snapshot(), fetcher: server.fetcher });
  server.orders = { asOf: iso(NOW - 9 * HOUR) };
  await pass(POLL);
  expect(text()).toBe("Stale · Updated 9 hours ago");
});

test("a page from before the first load is not fresh until it has the rows", async () => {
  const server = serve({ asOf: null, status: "first-load" });
  const onNewData = vi.fn().mockRejectedValue(new Error("down"));
  const { text } = open({ snapshot: server.snapshot(), fetcher: server.fetcher, onNewData });
  server.orders = { asOf: iso(NOW) };
  await pass(POLL);
  expect(text()).toBe("Waiting for first load · Newer data could not be loaded");
  onNewData.mockResolvedValue(true);
  await pass(POLL);
  expect(text()).toBe("Updated just now");
});

test.each([
  [{ groups: { eu: null, us: "30m" } }, "Freshness unknown · Newer data available"],
  [{ status: "paused" }, "Paused · Updated 30 minutes ago · Newer data available"],
])(
  "a page that came with %j is not fresh because its source has recovered",
  async (fields, words) => {
    const server = serve(fields);
    const { text } = open({ snapshot: server.snapshot(), fetcher: server.fetcher });
    server.orders = { asOf: iso(NOW) };
    await pass(POLL);
    expect(text()).toBe(words);
  },
);

test("a list's next page does not vouch for the pages before it", async () => {
  const server = serve({ revision: "1" });
  const cache = new QueryClient();
  const list = new InfiniteQueryObserver(cache, {
    queryKey: ["list"],
    queryFn: () => new Promise((resolve) => setTimeout(resolve, 1000, server.orders.revision)),
    initialPageParam: 0,
    getNextPageParam: (_, pages) => pages.length,
    staleTime: Infinity,
    meta: { freshnessSources: ["orders"] },
  });
  onTestFinished(list.subscribe(() => {}));
  open({ snapshot: server.snapshot(), fetcher: server.fetcher }, cache);
  await pass(2000);
  server.orders = { ...server.orders, revision: "2" };
  await pass(POLL - 1500);
  // Scrolling cancels the refetch that the change has just begun.
  void list.fetchNextPage();
  await pass(2 * POLL);
  expect(list.getCurrentResult().data.pages).toEqual(["2", "2"]);
});

test("a chart catches up once beside a provider of other sources", async () => {
  const { server, cache, queryFn, summary } = await openChart({ revision: "1" });
  const ofOrders = server.fetcher.getMockImplementation();
  server.fetcher.mockImplementation(async ({ sources }) =>
    sources.includes("rates") ? fakeSnapshot({ rates: "fresh" }) : ofOrders(),
  );
  open({ sources: "rates", fetcher: server.fetcher }, cache);
  server.orders = { asOf: iso(NOW), revision: "2" };
  await pass(5 * POLL);
  expect([queryFn.mock.calls.length, summary().asOf]).toEqual([2, iso(NOW)]);
});

test("data that was built from an unknown source stays unknown until the page has caught up", async () => {
  const server = serve({ problem: { reason: "upstream-unknown", meaning: "" } });
  const { summary } = open({ snapshot: server.snapshot(), fetcher: server.fetcher });
  server.orders = { asOf: iso(NOW) };
  await pass(POLL);
  expect(summary()).toMatchObject({ status: "unknown", isBehind: true });
});

test.each([
  ["no load time", null, 2],
  ["a load before its fetch", iso(NOW - MINUTE), 1],
])(
  "a chart from before any provider ran, given %s, is fetched once more only if it may be older",
  async (_, lastLoadedAt, fetches) => {
    const server = serve({ asOf: iso(NOW - 5 * MINUTE), lastLoadedAt });
    const cache = new QueryClient();
    const queryFn = vi.fn(async () => "rows");
    mountChart(cache, queryFn);
    await pass(10 * MINUTE);
    open({ fetcher: server.fetcher }, cache);
    await pass(3 * POLL);
    expect(queryFn).toHaveBeenCalledTimes(fetches);
  },
);
