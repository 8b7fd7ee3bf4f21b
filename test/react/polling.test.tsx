import {
  dehydrate,
  hydrate,
  keepPreviousData,
  QueryCache,
  QueryClient,
  QueryClientProvider,
} from "@tanstack/react-query";
import { render } from "@testing-library/react";
import { Profiler, StrictMode } from "react";
import { expect, test, vi } from "vitest";
import { fakeSnapshot } from "../../packages/core/testing.js";
import { FreshnessBadge, FreshnessProvider } from "../../packages/react/index.js";
import {
  badge,
  fakeServer,
  HOUR,
  MINUTE,
  Page,
  pass,
  POLL,
  show,
  status,
  takeMistakes,
  withFakeTime,
} from "./harness.js";

withFakeTime();

function stubFetch() {
  const fetch = vi.fn(async (_url, _init) => Response.json(fakeSnapshot()));
  vi.stubGlobal("fetch", fetch);
  return fetch;
}

const inApp = (client, page) => <QueryClientProvider client={client}>{page}</QueryClientProvider>;

test.each([
  [{}, "/f"],
  [{ dashboard: "sales & ops" }, "/f?dashboard=sales+%26+ops"],
  [{ sources: "a" }, "/f?sources=a"],
  [{ snapshot: fakeSnapshot({ a: "fresh", b: "fresh" }) }, "/f?sources=a%2Cb"],
  [{ snapshot: fakeSnapshot("fresh", { dashboard: "sales" }) }, "/f?dashboard=sales"],
  [{ endpoint: "/f?tenant=1", sources: ["a"] }, "/f?tenant=1&sources=a"],
  [{ sources: Array.from({ length: 500 }, (_, i) => `table_${i}`) }, "/f"],
])("asks for its scope, case %#", async (props, url) => {
  const fetch = stubFetch();
  await show(<Page endpoint="/f" {...props} />);
  expect(fetch.mock.calls.map(([asked]) => asked)).toEqual([url]);
});

test("sends the latest headers and credentials, without restarting for inline ones", async () => {
  const fetch = stubFetch();
  const { rerender } = await show(<Page endpoint="/f" headers={{ token: "1" }} />);
  rerender(<Page endpoint="/f" headers={{ token: "1" }} />);
  await pass();
  rerender(<Page endpoint="/f" credentials="include" headers={async () => ({ token: "2" })} />);
  await pass();
  expect(fetch.mock.calls.map(([, init]) => init)).toMatchObject([
    { headers: { token: "1" }, cache: "no-store" },
    { headers: { token: "2" }, credentials: "include" },
  ]);
});

test.each([
  ["1m", 3],
  [30_000, 5],
  [undefined, 9],
])("polls every %s", async (pollInterval, calls) => {
  const { fetcher } = fakeServer();
  await show(<Page fetcher={fetcher} pollInterval={pollInterval} />);
  await pass(2 * MINUTE);
  expect(fetcher).toHaveBeenCalledTimes(calls);
});

test.each(["15", "soon", 0, -1, NaN, "30d"])(
  "names the poll interval %j as wrong, and polls as usual",
  async (pollInterval) => {
    const { fetcher } = fakeServer();
    await show(<Page fetcher={fetcher} pollInterval={pollInterval} />);
    expect(takeMistakes()).toEqual([
      expect.stringContaining(`pollInterval: cannot use "${pollInterval}"`),
    ]);
    await pass(POLL);
    expect(fetcher).toHaveBeenCalledTimes(2);
  },
);

test("says why a poll interval is ambiguous", async () => {
  await show(<Page pollInterval="1M" />);
  expect(takeMistakes()).toEqual([expect.stringContaining("months or minutes")]);
});

test("the app's QueryClient defaults change nothing", async () => {
  const onError = vi.fn();
  const client = new QueryClient({
    queryCache: new QueryCache({ onError }),
    defaultOptions: {
      queries: {
        enabled: false,
        staleTime: "static",
        retry: 9,
        throwOnError: true,
        placeholderData: keepPreviousData,
        initialData: fakeSnapshot("fresh"),
        select: () => fakeSnapshot("fresh"),
        persister: async () => fakeSnapshot("fresh"),
        refetchOnMount: false,
        refetchInterval: false,
      },
    },
  });
  const { fetcher } = fakeServer({ orders: 150 * MINUTE });
  await show(inApp(client, <Page fetcher={fetcher} />));
  expect(status()).toBe("warning");
  fetcher.mockRejectedValue(new Error("down"));
  await pass(2 * POLL);
  expect(status()).toBe("unknown");
  expect(fetcher).toHaveBeenCalledTimes(3);
  expect(onError).not.toHaveBeenCalled();
});

test("a restored query cache is no evidence", async () => {
  const [before, after] = [new QueryClient(), new QueryClient()];
  const { unmount } = await show(inApp(before, <Page fetcher={fakeServer().fetcher} />));
  hydrate(after, dehydrate(before));
  unmount();
  expect(after.getQueryCache().getAll()).toHaveLength(1);
  await show(inApp(after, <Page fetcher={() => new Promise(() => {})} />));
  expect(status()).toBe("loading");
});

test("polls in StrictMode, and leaves no timer behind, even mid-request", async () => {
  const { fetcher } = fakeServer();
  const { unmount } = await show(
    <StrictMode>
      <Page fetcher={fetcher} />
    </StrictMode>,
  );
  fetcher.mockClear();
  await pass(2 * POLL);
  expect([status(), fetcher.mock.calls.length]).toEqual(["fresh", 2]);
  fetcher.mockReturnValue(new Promise(() => {}));
  await pass(POLL);
  unmount();
  await pass(1);
  expect(vi.getTimerCount()).toBe(0);
  expect(console.warn).not.toHaveBeenCalled();
});

test("providers on one client keep their own answers", async () => {
  const pages = [MINUTE, 9 * HOUR].map((age) => (
    <Page key={age} fetcher={fakeServer({ orders: age }).fetcher} />
  ));
  await show(inApp(new QueryClient(), pages));
  const badges = [...document.querySelectorAll<HTMLElement>(".fk-badge")];
  expect(badges.map((each) => each.dataset.status)).toEqual(["fresh", "stale"]);
});

test("a change of dashboard never shows the last one's snapshot or late answer", async () => {
  const answer = {};
  const fetcher = ({ dashboard }) => new Promise((resolve) => (answer[dashboard] = resolve));
  const snapshot = fakeSnapshot("fresh", { dashboard: "sales" });
  const { rerender } = await show(<Page snapshot={snapshot} dashboard="sales" fetcher={fetcher} />);
  rerender(<Page snapshot={snapshot} dashboard="ops" fetcher={fetcher} />);
  expect(status()).toBe("loading");
  answer.sales(snapshot);
  await pass();
  expect(status()).toBe("loading");
  answer.ops(fakeSnapshot("stale", { dashboard: "ops" }));
  await pass();
  expect(status()).toBe("stale");
});

test("an overtaken request cannot overwrite a newer answer", async () => {
  const client = new QueryClient();
  const server = fakeServer();
  await show(inApp(client, <Page fetcher={server.fetcher} />));
  const old = server.snapshot();
  server.fetcher.mockImplementationOnce(
    () => new Promise((resolve) => setTimeout(resolve, 5000, old)),
  );
  await pass(POLL);
  server.load();
  void client.invalidateQueries();
  await pass(6000);
  expect(badge().textContent).toBe("Updated just now");
});

test("many badges make one request per poll, and only those whose words change render", async () => {
  const { fetcher } = fakeServer({ young: 4 * MINUTE, old: 100 * HOUR });
  const onRender = vi.fn();
  render(
    <FreshnessProvider fetcher={fetcher}>
      {Array.from({ length: 200 }, (_, i) => (
        <Profiler key={i} id={String(i)} onRender={onRender}>
          <FreshnessBadge sources={i ? "old" : "young"} />
        </Profiler>
      ))}
    </FreshnessProvider>,
  );
  await pass();
  onRender.mockClear();
  await pass(MINUTE + 100);
  expect(onRender.mock.calls.map(([id]) => id)).toEqual(["0"]);
  expect(fetcher).toHaveBeenCalledTimes(5);
  // The ticks' and the query's.
  expect(vi.getTimerCount()).toBe(2);
});

test("a badge is drawn once as its page mounts", async () => {
  const onRender = vi.fn();
  await show(
    <FreshnessProvider snapshot={fakeSnapshot()}>
      <Profiler id="badge" onRender={onRender}>
        <FreshnessBadge sources="orders" />
      </Profiler>
    </FreshnessProvider>,
  );
  expect(onRender).toHaveBeenCalledOnce();
});
