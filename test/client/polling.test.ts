import { expect, test, vi } from "vitest";
import {
  HOUR,
  iso,
  MINUTE,
  NOW,
  open,
  pass,
  POLL,
  QueryClient,
  serve,
  withFakeTime,
} from "./harness.js";

withFakeTime();

test.each([
  ["the reader keeps checking again", ({ client }) => client.refresh()],
  [
    "the app keeps invalidating every query",
    ({ client }) => client.queryClient.invalidateQueries(),
  ],
])("a hung endpoint is unknown although %s", async (_, press) => {
  const server = serve();
  const page = open({ fetcher: server.fetcher }, new QueryClient());
  await pass();
  server.fetcher.mockImplementation(() => new Promise(() => {}));
  for (let second = 0; second < 30; second += 2) {
    void press(page);
    await pass(2000);
  }
  expect(page.summary().status).toBe("unknown");
});

test("one refusal is enough to be unknown", async () => {
  const server = serve();
  const fetch = vi.spyOn(globalThis, "fetch").mockResolvedValue(Response.json(server.snapshot()));
  const { summary, client } = open({ endpoint: "/f" });
  await client.refresh();
  expect(summary().status).toBe("fresh");
  fetch.mockResolvedValue(new Response(null, { status: 403 }));
  await client.refresh();
  expect(summary().status).toBe("unknown");
});

test("clients of one scope share each request", async () => {
  const [{ fetcher }, cache] = [serve(), new QueryClient()];
  const pages = [open({ fetcher }, cache), open({ fetcher }, cache)];
  await pass(4 * POLL);
  expect(fetcher).toHaveBeenCalledTimes(5);
  expect(pages.map((page) => page.text())).toEqual(Array(2).fill("Updated 31 minutes ago"));
});

test.each([
  [30_000, "fresh"],
  [2 * MINUTE, "loading"],
])("the next page, %i ms later, starts as %s", async (gapMs, state) => {
  const [{ fetcher }, cache] = [serve(), new QueryClient()];
  const { close } = open({ fetcher }, cache);
  await pass();
  close();
  await pass(gapMs);
  expect(open({ fetcher }, cache).summary().state).toBe(state);
});

test("a cached answer for a tenant is kept from a page that names none", async () => {
  const [{ fetcher }, cache] = [serve({}, { tenant: "a" }), new QueryClient()];
  const first = open({ fetcher }, cache);
  await pass();
  expect([first.summary().state, open({ fetcher }, cache).summary().state]).toEqual([
    "fresh",
    "loading",
  ]);
});

test("the cache shows the snapshot under a key that holds no token", async () => {
  const cache = new QueryClient();
  vi.spyOn(globalThis, "fetch").mockImplementation(async () => Response.json(serve().snapshot()));
  await open({ endpoint: "/f", headers: { authorization: "s3cret" } }, cache).client.refresh();
  const [query] = cache.getQueryCache().findAll({ queryKey: ["freshness-kit"] });
  expect(query.state.data.snapshot.worst).toBe("orders");
  expect(query.queryHash).not.toContain("s3cret");
});

test("a snapshot that the app writes into the cache is no answer", async () => {
  const [server, cache] = [serve({ asOf: iso(NOW - 9 * HOUR) }), new QueryClient()];
  const { summary } = open({ fetcher: server.fetcher }, cache);
  await pass();
  cache.setQueriesData({ queryKey: ["freshness-kit"] }, { snapshot: serve().snapshot() });
  await pass();
  expect(summary().status).toBe("stale");
});

test("asks again as a source turns late, without waiting for a poll", async () => {
  const server = serve({ asOf: iso(NOW - 119 * MINUTE) });
  const { summary } = open({ fetcher: server.fetcher, pollInterval: "1h" });
  await pass(MINUTE - 1);
  server.orders = { asOf: iso(NOW) };
  expect(server.fetcher).toHaveBeenCalledOnce();
  await pass(2);
  expect(server.fetcher).toHaveBeenCalledTimes(2);
  expect(summary().isBehind).toBe(true);
});

test("follows a server's clock that jumped ahead and was corrected", async () => {
  const server = serve();
  const { summary } = open({ fetcher: server.fetcher });
  server.aheadMs = 9 * HOUR;
  await pass(POLL);
  expect(summary().status).toBe("stale");
  server.aheadMs = 0;
  await pass(2 * POLL);
  expect(summary().status).toBe("fresh");
});

test("does not follow a server's clock that fell hours behind", async () => {
  const server = serve({ asOf: iso(NOW - 4 * HOUR) });
  const { summary } = open({ fetcher: server.fetcher });
  await pass();
  server.aheadMs = -3 * HOUR;
  await pass(5 * POLL);
  expect(summary().status).toBe("stale");
});

test("an answer that changes nothing leaves the same summary", async () => {
  const server = serve({ asOf: iso(NOW - 99 * HOUR), measuredAt: iso(NOW) });
  const { summary, client } = open({ fetcher: server.fetcher });
  const seen = [];
  await pass();
  const unsubscribe = client.subscribe(() => seen.push(summary()));
  await pass(4 * POLL);
  unsubscribe();
  expect(seen.length).toBeGreaterThan(3);
  expect(new Set(seen).size).toBe(1);
});
