import { QueryClient, QueryClientProvider, useQuery } from "@tanstack/react-query";
import { act, fireEvent, screen } from "@testing-library/react";
import fc from "fast-check";
import { StrictMode, useLayoutEffect, useState } from "react";
import { renderToString } from "react-dom/server";
import { describe, expect, test, vi } from "vitest";
import { fakeSnapshot } from "../../packages/core/testing.js";
import { FreshnessBadge, FreshnessTile, useFreshness } from "../../packages/react/index.js";
import {
  badge,
  banner,
  fakeServer,
  HOUR,
  iso,
  MINUTE,
  NOW,
  Page,
  pass,
  POLL,
  show,
  status,
  takeMistakes,
  withFakeTime,
} from "./harness.js";

withFakeTime();

const tile = (id = "tile") => document.getElementById(id).dataset.status;
const Tile = (props) => <FreshnessTile id="tile" {...props} />;
const warnings = () => vi.mocked(console.warn).mock.calls.flat();

/** A server whose one source can be given any fields. */
function serve(orders, options = {}) {
  const server = {
    orders,
    snapshot: () => fakeSnapshot({ orders: server.orders }, options),
    fetcher: vi.fn(async (_request?) => server.snapshot()),
  };
  return server;
}
const OLD = { asOf: iso(NOW - 9 * HOUR), revision: "old" };
const NEW = { asOf: iso(NOW), revision: "new" };

/** A tile with data of 9 hours ago, on a page whose first poll finds newer. */
async function openOutdated(props = {}, pageProps = {}) {
  const server = serve(OLD);
  const old = server.snapshot();
  await pass(1000);
  server.orders = NEW;
  const page = (snapshot) => (
    <Page fetcher={server.fetcher} {...pageProps}>
      <Tile snapshot={snapshot} {...props} />
    </Page>
  );
  const { rerender } = await show(page(old));
  return { server, old, draw: (snapshot) => rerender(page(snapshot)) };
}

describe("a tile with a snapshot", () => {
  test.each([
    ["returns", () => {}],
    ["resolves", async () => ({ rows: 3 })],
    ["claims to have loaded", async () => true],
  ])("stays old although onNewData %s, until a newer one is drawn", async (_, reload) => {
    const onNewData = vi.fn(reload);
    const { server, draw } = await openOutdated({ onNewData });
    expect(onNewData.mock.calls).toEqual([[["orders"]]]);
    expect(badge()).not.toHaveTextContent("could not be loaded");
    await pass(MINUTE);
    expect([tile(), status()]).toEqual(["stale", "stale"]);
    expect(badge()).toHaveTextContent("could not be loaded");
    expect(warnings()).toEqual([expect.stringMatching(/loadWith\(\).*resolve to true/)]);
    draw(server.snapshot());
    expect([tile(), status(), badge().textContent]).toEqual([
      "fresh",
      "fresh",
      "Updated 1 minute ago",
    ]);
  });

  test("says at once that newer data could not be loaded, if onNewData rejects", async () => {
    await openOutdated({ onNewData: () => Promise.reject(new Error("down")) });
    expect(badge()).toHaveTextContent("could not be loaded");
  });

  test("says nothing of failure when the snapshot comes a little after the call", async () => {
    const { server, draw } = await openOutdated({ onNewData() {} });
    await pass(3000);
    draw(server.snapshot());
    await pass(MINUTE);
    expect([badge().textContent, warnings()]).toEqual(["Updated 1 minute ago", []]);
  });

  test("is asked at waits that double up to 5 minutes, and at once for the next load", async () => {
    const times = [];
    const { server, old, draw } = await openOutdated({ onNewData: () => times.push(Date.now()) });
    for (let poll = 0; poll < 80; poll++) {
      // A cache on the server gives the same again.
      draw(structuredClone(old));
      await pass(POLL);
    }
    const waits = times.slice(1).map((ms, index) => (ms - times[index]) / 1000);
    expect(waits).toEqual([15, 30, 60, 120, 240, 300, 300]);
    draw(server.snapshot());
    server.orders = { ...NEW, revision: "newer" };
    await pass(POLL);
    expect(times.at(-1)).toBe(Date.now());
  });

  test("that gives way to a spinner while it reloads is not asked in a loop", async () => {
    const server = serve(OLD);
    const old = server.snapshot();
    server.orders = NEW;
    let calls = 0;
    function Chart() {
      const [isLoading, setLoading] = useState(false);
      function reload() {
        calls++;
        setLoading(true);
        setTimeout(setLoading, 100, false);
      }
      return isLoading ? null : <Tile snapshot={old} onNewData={reload} />;
    }
    await show(
      <Page fetcher={server.fetcher}>
        <Chart />
      </Page>,
    );
    for (let step = 0; step < 240; step++) await pass(500);
    expect(calls).toBe(4);
  });

  test("is not asked again while a call runs, unless that hangs for 5 minutes", async () => {
    const onNewData = vi.fn(() => new Promise(() => {}));
    await openOutdated({ onNewData });
    await pass(4 * MINUTE);
    expect(onNewData).toHaveBeenCalledTimes(1);
    await pass(MINUTE);
    expect(onNewData).toHaveBeenCalledTimes(2);
  });

  test("uses the provider's onNewData if it has none", async () => {
    const onNewData = vi.fn();
    const { server, draw } = await openOutdated({}, { onNewData });
    expect([status(), onNewData.mock.calls]).toEqual(["stale", [[["orders"]]]]);
    draw(server.snapshot());
    await pass(MINUTE);
    expect([status(), onNewData.mock.calls.length, warnings()]).toEqual(["fresh", 1, []]);
  });

  test("that is newer than the last poll is believed, and is not asked to reload", async () => {
    const [server, onNewData] = [serve(OLD), vi.fn()];
    const page = (snapshot) => (
      <Page fetcher={server.fetcher}>
        <Tile snapshot={snapshot} onNewData={onNewData} />
      </Page>
    );
    const { rerender } = await show(page(server.snapshot()));
    await pass(1000);
    rerender(page(fakeSnapshot({ orders: NEW })));
    expect([tile(), status()]).toEqual(["fresh", "fresh"]);
    // An instance whose cache has not caught up answers the next poll.
    server.orders = { ...OLD, measuredAt: iso(NOW) };
    await pass(POLL);
    expect([tile(), status(), onNewData.mock.calls]).toEqual(["fresh", "fresh", []]);
  });

  test("is judged by a poll of the same revision, with the limit of its dashboard", async () => {
    const orders = { asOf: iso(NOW - 50 * MINUTE), revision: "1" };
    const { fetcher } = serve({ ...orders, sla: "30m" });
    await show(
      <Page fetcher={fetcher}>
        <Tile snapshot={fakeSnapshot({ orders })} />
      </Page>,
    );
    expect(tile()).toBe("stale");
  });

  test("takes notices, problems and failed runs from the newest answer", async () => {
    let seen;
    const { server } = await openOutdated({ children: ({ sources }) => void (seen = sources[0]) });
    const problem = { reason: "timeout", meaning: "Slow." };
    server.orders = { ...NEW, notice: "Back soon", failedAt: iso(NOW), problem };
    await pass(POLL);
    expect(seen).toMatchObject({
      ...OLD,
      notice: { text: "Back soon" },
      failedAt: iso(NOW),
      problem,
    });
  });

  test("from a check that failed is unknown, however fresh the source is by now", async () => {
    const failed = fakeSnapshot({ orders: { asOf: null, problem: { reason: "timeout" } } });
    await show(
      <Page fetcher={serve(NEW).fetcher}>
        <Tile snapshot={failed} />
      </Page>,
    );
    await pass(MINUTE);
    expect([tile(), status()]).toEqual(["unknown", "unknown"]);
  });

  test.each([
    ["another tenant", { snapshot: fakeSnapshot({ orders: NEW }, { tenant: "b", now: NOW }) }],
    ["other sources", { snapshot: fakeSnapshot({}, { now: NOW }), sources: "orders" }],
  ])("of %s is unknown", async (_, props) => {
    const { fetcher } = serve(NEW, { tenant: "a" });
    await show(
      <Page fetcher={fetcher}>
        <Tile {...props} />
      </Page>,
    );
    expect([tile(), status()]).toEqual(["unknown", "unknown"]);
  });

  test("that is not one is unknown, and the console says so", async () => {
    const whole = { data: 1, snapshot: fakeSnapshot() };
    await show(
      <Page fetcher={serve(NEW).fetcher}>
        <Tile snapshot={whole} />
      </Page>,
    );
    expect(tile()).toBe("unknown");
    expect(takeMistakes()).toEqual([expect.stringContaining("snapshot: cannot use")]);
  });

  test("is loading until it has come, and unknown if it never does", async () => {
    const onNewData = vi.fn();
    const chart = <Tile snapshot={undefined} onNewData={onNewData} />;
    await show(<Page fetcher={serve(NEW).fetcher}>{chart}</Page>);
    expect([tile(), status(), onNewData.mock.calls]).toEqual(["loading", "fresh", []]);
    await pass(2 * POLL);
    expect([tile(), status(), onNewData.mock.calls.length]).toEqual(["unknown", "unknown", 1]);
  });

  test("ages by itself under a provider that does not poll, and by the server's time", async () => {
    const snapshot = fakeSnapshot({ orders: { age: "119m" } }, { now: NOW + HOUR });
    await show(
      <Page>
        <Tile snapshot={snapshot} />
      </Page>,
    );
    expect([tile(), status()]).toEqual(["fresh", "fresh"]);
    await pass(HOUR + MINUTE + 1);
    expect([tile(), status()]).toEqual(["warning", "warning"]);
  });

  test("from a cache is never fresh in the server's HTML", () => {
    const cached = <Tile snapshot={fakeSnapshot("fresh", { now: NOW - 9 * HOUR })} />;
    const statusIn = (page) => /fk-tile" data-status="(\w+)/.exec(renderToString(page))[1];
    expect(statusIn(<Page endpoint="/f">{cached}</Page>)).toBe("loading");
    expect(statusIn(<Page snapshot={fakeSnapshot()}>{cached}</Page>)).toBe("stale");
  });

  test("moves in the commit that draws its chart", async () => {
    const commits = [];
    function Chart({ snapshot }) {
      const { state } = useFreshness({ snapshot });
      useLayoutEffect(() => void commits.push(`${snapshot.sources[0].revision} ${state}`));
      return null;
    }
    const server = serve(OLD);
    const page = () => (
      <Page fetcher={server.fetcher}>
        <Chart snapshot={server.snapshot()} />
      </Page>
    );
    const { rerender } = await show(page());
    server.orders = NEW;
    await pass(POLL);
    rerender(page());
    expect([...new Set(commits)]).toEqual(["old stale", "new fresh"]);
  });
});

describe("the page's badge and banner", () => {
  test("speak of the oldest data that is mounted", async () => {
    const server = serve(OLD);
    const old = server.snapshot();
    server.orders = NEW;
    const page = (isOldShown) => (
      <StrictMode>
        <Page snapshot={old} fetcher={server.fetcher}>
          <Tile snapshot={server.snapshot()} />
          {isOldShown && <Tile id="old" snapshot={old} />}
        </Page>
      </StrictMode>
    );
    await pass(1000);
    const { rerender } = await show(page(true));
    expect([tile(), tile("old"), status()]).toEqual(["fresh", "stale", "stale"]);
    expect(banner()).toBeVisible();
    rerender(page(false));
    expect(status()).toBe("fresh");
    expect(banner()).not.toBeVisible();
  });

  test("speak of the provider's data while the only tile awaits its snapshot", async () => {
    const server = serve(OLD);
    const old = server.snapshot();
    await pass(1000);
    server.orders = NEW;
    await show(
      <Page snapshot={old} fetcher={server.fetcher}>
        <Tile snapshot={undefined} />
      </Page>,
    );
    expect([tile(), status()]).toEqual(["loading", "stale"]);
  });

  test.each([true, false])(
    "show that a part is missing from a chart that is not the oldest (polling: %s)",
    async (polls) => {
      const older = fakeSnapshot({ orders: { age: "30m", revision: "1" } });
      const partial = fakeSnapshot({ orders: { groups: { eu: null, us: "20m" }, revision: "2" } });
      await pass(1000);
      await show(
        <Page fetcher={polls ? serve(NEW).fetcher : undefined}>
          <Tile snapshot={older} />
          <Tile id="partial" snapshot={partial} />
        </Page>,
      );
      expect([tile(), tile("partial"), status()]).toEqual(["fresh", "unknown", "unknown"]);
    },
  );

  test("offer to reload a page that awaited a first load, once that has come", async () => {
    const server = serve("first-load");
    await show(<Page snapshot={server.snapshot()} fetcher={server.fetcher} />);
    expect(banner()).not.toBeVisible();
    server.orders = NEW;
    await pass(POLL);
    expect(banner()).toHaveTextContent(/Newer data available.*Reload/);
  });

  test("are never fresher than a chart, however loads, caches and mounts interleave", async () => {
    const step = fc.oneof(
      fc.record({ kind: fc.constant("load") }),
      fc.record({ kind: fc.constant("wait"), ms: fc.constantFrom(1, POLL, 20 * MINUTE) }),
      fc.record({ kind: fc.constant("draw"), chart: fc.nat(2), back: fc.option(fc.nat(3)) }),
    );
    let compared = 0;
    await fc.assert(
      fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 14 }), async (steps) => {
        const server = serve({ asOf: iso(Date.now() - HOUR), revision: "0" });
        const [cache, charts] = [[server.snapshot()], []];
        const Witness = () => <i id="as-of">{useFreshness().asOf}</i>;
        const page = () => (
          <Page fetcher={server.fetcher}>
            <Witness />
            {charts.map(
              (one, key) => one && <Tile key={key} snapshot={one} onNewData={() => {}} />,
            )}
          </Page>
        );
        const { rerender, unmount } = await show(page());
        for (const one of steps) {
          await pass(one.ms ?? 1);
          if (one.kind === "load") {
            server.orders = { asOf: iso(Date.now()), revision: `${cache.length}` };
            cache.unshift(server.snapshot());
          }
          if (one.kind === "draw") charts[one.chart] = cache[one.back];
          rerender(page());
          const [oldest] = charts
            .flatMap((chart) => chart?.sources[0].asOf ?? [])
            .sort((a, b) => a.localeCompare(b));
          if (!oldest) continue;
          expect(document.getElementById("as-of").textContent).toBe(oldest);
          compared++;
        }
        unmount();
      }),
      { seed: 1, numRuns: 40 },
    );
    expect(compared).toBeGreaterThan(100);
  });
});

describe.each([
  ["a provider", (props, onNewData) => <Page {...props} onNewData={onNewData} />],
  [
    "a tile",
    (props, onNewData) => (
      <Page {...props}>
        <Tile onNewData={onNewData} />
      </Page>
    ),
  ],
])("%s with no snapshot", (_, page) => {
  const after = (ms, result) => () => new Promise((resolve) => setTimeout(resolve, ms, result));

  test("is asked at the first answer, and is loading until it vouches", async () => {
    await show(page({ fetcher: serve(NEW).fetcher }, after(2000, true)));
    expect(status()).toBe("loading");
    await pass(2000);
    expect(status()).toBe("fresh");
  });

  test("vouches only for the answer that caused the call", async () => {
    const server = serve(OLD);
    await show(page({ fetcher: server.fetcher }, after(20_000, true)));
    server.orders = NEW;
    await pass(20_000);
    expect(status()).toBe("stale");
    await pass(2 * POLL);
    expect(status()).toBe("fresh");
  });

  test("is unknown if onNewData only returns, and the console says what to write", async () => {
    await show(page({ fetcher: serve(NEW).fetcher }, () => {}));
    await pass(10 * MINUTE);
    expect(status()).toBe("unknown");
    expect(warnings()).toEqual([expect.stringContaining("resolve to true")]);
  });

  test("is unknown while its first call hangs", async () => {
    await show(page({ fetcher: serve(NEW).fetcher }, () => new Promise(() => {})));
    await pass(POLL);
    expect(status()).toBe("unknown");
  });

  test("is never behind with () => true", async () => {
    const [server, states] = [serve(OLD), new Set()];
    await show(page({ fetcher: server.fetcher }, () => true));
    server.orders = NEW;
    const observer = new MutationObserver(() => states.add(badge().textContent));
    observer.observe(badge(), { characterData: true, childList: true, subtree: true });
    await pass(POLL);
    observer.disconnect();
    expect([...states]).toEqual(["Updated just now"]);
  });
});

test("a tile that is handed no snapshot by its wrapper can still vouch", async () => {
  await show(
    <Page fetcher={serve(NEW).fetcher}>
      <Tile snapshot={undefined} onNewData={async () => true} />
    </Page>,
  );
  await pass(POLL);
  expect(tile()).toBe("fresh");
});

const typed = (snapshot) => [{ ...snapshot.sources[0], __typename: "SourceFreshness" }];
const SHARED_SOURCES = expect.stringMatching(/^freshness-kit: snapshot: .*FreshnessJSON/);

test("a tile is unknown when a GraphQL cache writes a later query's reading over its own", async () => {
  const { server, old, draw } = await openOutdated();
  draw({ ...old, sources: typed(server.snapshot()) });
  expect([tile(), takeMistakes()]).toEqual(["unknown", [SHARED_SOURCES]]);
  draw(server.snapshot());
  expect(tile()).toBe("fresh");
});

// Nothing in the mixture gives it away: both readings were fresh, and B's is the earlier.
test.each(["tile", "provider"])(
  "a %s is unknown when a GraphQL cache gives it another tenant's reading",
  async (holder) => {
    const b = fakeSnapshot({ orders: { age: "1m" } }, { tenant: "b" });
    await pass(1000);
    const a = fakeSnapshot({ orders: { age: "119m" } }, { tenant: "a" });
    const fetcher = vi.fn(() => new Promise(() => {}));
    const mixed = { snapshot: { ...a, sources: typed(b) } };
    await show(
      <Page tenant="a" fetcher={fetcher} {...(holder === "provider" && mixed)}>
        <Tile {...(holder === "tile" && mixed)} />
      </Page>,
    );
    expect(tile()).toBe("unknown");
    fetcher.mockImplementation(async () => fakeSnapshot({ orders: NEW }, { tenant: "a" }));
    await pass(2 * POLL);
    expect(banner()).not.toHaveTextContent("could not be reached");
    expect([tile(), status()]).toEqual(["unknown", "unknown"]);
    expect(takeMistakes()).toEqual([SHARED_SOURCES]);
  },
);

test("a fetcher's answer may come as GraphQL objects, since it is read as it arrives", async () => {
  const snapshot = fakeSnapshot();
  await show(<Page fetcher={async () => ({ ...snapshot, sources: typed(snapshot) })} />);
  expect(status()).toBe("fresh");
});

test("a tile with no data of its own does not catch up because the tile beside it did", async () => {
  const server = serve(OLD);
  const old = server.snapshot();
  const page = (isPlainShown) => (
    <Page snapshot={old} fetcher={server.fetcher}>
      <Tile snapshot={server.snapshot()} />
      {isPlainShown && <Tile id="plain" sources="orders" />}
    </Page>
  );
  const { rerender } = await show(page(true));
  server.orders = NEW;
  await pass(POLL);
  rerender(page(true));
  expect([tile(), tile("plain"), status()]).toEqual(["fresh", "stale", "stale"]);
  rerender(page(false));
  expect(status()).toBe("fresh");
  rerender(page(true));
  expect([tile("plain"), status()]).toEqual(["stale", "stale"]);
});

test("a page stays fresh while its only tile gives way to a spinner", async () => {
  const server = serve(OLD);
  const old = server.snapshot();
  const page = (chart) => (
    <Page snapshot={old} fetcher={server.fetcher}>
      {chart}
    </Page>
  );
  const { rerender } = await show(page(<Tile snapshot={old} />));
  server.orders = NEW;
  await pass(POLL);
  rerender(page(<Tile snapshot={server.snapshot()} />));
  rerender(page(null));
  expect(status()).toBe("fresh");
});

test("a tile that vouched for one source is asked again when it turns to another", async () => {
  const { fetcher } = fakeServer({ orders: MINUTE, stock: MINUTE });
  const onNewData = vi.fn(async ([id]) => id === "orders");
  const page = (sources) => (
    <Page fetcher={fetcher}>
      <Tile sources={sources} onNewData={onNewData} />
    </Page>
  );
  const { rerender } = await show(page("orders"));
  expect(tile()).toBe("fresh");
  rerender(page("stock"));
  expect(tile()).toBe("loading");
  await pass(POLL);
  expect([tile(), onNewData.mock.calls]).toEqual(["loading", [[["orders"]], [["stock"]]]]);
});

test("a provider that does not poll lets a tile's later sync count", async () => {
  const synced = () => fakeSnapshot({ orders: { ...OLD, synced: "1m" } });
  const first = synced();
  const page = (snapshot) => (
    <Page snapshot={first}>
      <Tile snapshot={snapshot} />
    </Page>
  );
  const { rerender } = await show(page(first));
  await pass(4 * HOUR);
  rerender(page(synced()));
  expect([tile(), status()]).toEqual(["fresh", "fresh"]);
});

test("tiles that vouch are each asked as they mount", async () => {
  const { fetcher } = serve(NEW);
  const page = (ids) => (
    <Page fetcher={fetcher}>
      {ids.map((id) => (
        <Tile key={id} id={id} onNewData={async () => true} />
      ))}
    </Page>
  );
  const { rerender } = await show(page(["a"]));
  rerender(page(["a", "b"]));
  await pass();
  expect([tile("a"), tile("b")]).toEqual(["fresh", "fresh"]);
});

test("a sync keeps a quiet chart fresh, refetches nothing, and still counts when rows arrive", async () => {
  const quiet = () => ({
    ...OLD,
    syncedAt: iso(Date.now()),
    lastLoadedAt: iso(Date.now()),
    warnAt: iso(Date.now() + HOUR),
    staleAt: iso(Date.now() + 2 * HOUR),
  });
  const [server, onNewData, queryFn] = [serve(quiet()), vi.fn(), vi.fn(async () => 1)];
  function Tagged() {
    useQuery({ queryKey: ["chart"], queryFn, meta: { freshnessSources: ["orders"] } });
    return null;
  }
  const snapshot = server.snapshot();
  const cache = new QueryClient();
  const page = () => (
    <QueryClientProvider client={cache}>
      <Page fetcher={server.fetcher} pollInterval="10m">
        <Tile snapshot={structuredClone(snapshot)} onNewData={onNewData} />
        <Tagged />
      </Page>
    </QueryClientProvider>
  );
  const { rerender } = await show(page());
  for (let sync = 0; sync < 18; sync++) {
    server.orders = quiet();
    await pass(10 * MINUTE);
    expect(tile()).toBe("fresh");
  }
  expect([onNewData.mock.calls.length, queryFn.mock.calls.length]).toEqual([0, 1]);
  server.orders = { asOf: iso(Date.now()), revision: "new" };
  await pass(10 * MINUTE);
  rerender(page());
  expect([tile(), onNewData.mock.calls.length]).toEqual(["fresh", 1]);
});

describe("Check again", () => {
  const press = () => act(async () => fireEvent.click(screen.getByText("Check again")));

  test("has the server check, once, and reloads data that seems current", async () => {
    const [server, onNewData, queryFn] = [serve(NEW), vi.fn(), vi.fn(async () => 1)];
    function Tagged() {
      useQuery({ queryKey: ["chart"], queryFn, meta: { freshnessSources: ["orders"] } });
      return <Tile snapshot={fakeSnapshot({ orders: NEW }, { now: NOW })} onNewData={onNewData} />;
    }
    await show(
      <QueryClientProvider client={new QueryClient()}>
        <Page fetcher={server.fetcher}>
          <Tagged />
        </Page>
      </QueryClientProvider>,
    );
    fireEvent.click(badge());
    await press();
    await pass(POLL);
    const checks = server.fetcher.mock.calls.map(([{ check }]) => check);
    expect(checks).toEqual([undefined, true, undefined]);
    expect([onNewData.mock.calls.length, queryFn.mock.calls.length]).toEqual([1, 2]);
    expect([status(), warnings()]).toEqual(["fresh", []]);
  });

  test("follows a poll that is under way with a request of its own", async () => {
    const fetch = vi.fn(async (_url) => {
      await new Promise((resolve) => setTimeout(resolve, 1000));
      return Response.json(fakeSnapshot());
    });
    vi.stubGlobal("fetch", fetch);
    await show(<Page endpoint="/f" dashboard="sales" />);
    fireEvent.click(badge());
    await press();
    await pass(3000);
    expect(fetch.mock.calls.map(([url]) => url)).toEqual([
      "/f?dashboard=sales",
      "/f?dashboard=sales&check=true",
    ]);
  });
});

describe("an id that names nothing", () => {
  test("in a badge is told to the console, once", async () => {
    const badges = [1, 2].map((key) => <FreshnessBadge key={key} sources="ordrs" />);
    await show(<Page fetcher={fakeServer().fetcher}>{badges}</Page>);
    await pass(MINUTE);
    expect(takeMistakes()).toEqual([expect.stringContaining('cannot use "ordrs"; check its')]);
  });

  test.each([{ dashboard: "sals" }, { sources: "sals" }])("in %j is told too", async (props) => {
    const problem = { reason: "not-configured", meaning: "None of this name is configured." };
    await show(
      <Page {...props} fetcher={async () => fakeSnapshot({ sals: { asOf: null, problem } })} />,
    );
    await pass(MINUTE);
    expect(takeMistakes()).toEqual([expect.stringContaining('"sals"; None of this name')]);
  });

  test("is not one that only the first poll brings", async () => {
    const { fetcher } = fakeServer({ orders: MINUTE, stock: MINUTE });
    const stock = <FreshnessBadge sources="stock" />;
    await show(
      <Page snapshot={fakeSnapshot()} dashboard="sales" fetcher={fetcher}>
        {stock}
      </Page>,
    );
    expect(takeMistakes()).toEqual([]);
  });
});

test("a badge with asOf says that it cannot use sources", async () => {
  await show(<FreshnessBadge asOf={NOW} sources="orders" />);
  expect(takeMistakes()).toEqual([expect.stringContaining("sources: cannot go with asOf")]);
});
