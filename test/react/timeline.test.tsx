import { act, fireEvent, screen } from "@testing-library/react";
import { hydrateRoot } from "react-dom/client";
import { renderToString } from "react-dom/server";
import { expect, test, vi } from "vitest";
import { fakeSnapshot } from "../../packages/core/testing.js";
import { FreshnessProvider, FreshnessTimeline } from "../../packages/react/index.js";
import { HOUR, iso, MINUTE, NOW, pass, show, takeMistakes, withFakeTime } from "./harness.js";

withFakeTime();

const ago = (hours) => iso(NOW - hours * HOUR);

/** A load some hours ago under a limit of two, which was the newest until some hours ago. */
const reading = (loaded, until) => ({
  from: ago(loaded),
  to: ago(until),
  status: "fresh",
  maxAgeMs: (loaded - until) * HOUR,
  asOf: ago(loaded),
  warnAt: ago(loaded - 2),
  staleAt: ago(loaded - 3),
  reason: null,
});

const historyOf = (more = {}) => ({
  source: "orders",
  from: ago(24),
  to: ago(0),
  timeMs: { fresh: 3.5 * HOUR, warning: HOUR / 2, stale: 0, unknown: 0, unobserved: 20 * HOUR },
  isMerged: false,
  readings: [reading(4, 1.5), reading(1.5, 0)],
  incidents: [],
  incidentCount: more.incidents?.length ?? 0,
  ...more,
});

function Timeline({ provider = {}, ...props }) {
  return (
    <FreshnessProvider snapshot={fakeSnapshot("fresh")} timeZone="UTC" {...provider}>
      <FreshnessTimeline source="orders" {...props} />
    </FreshnessProvider>
  );
}

const text = () => document.querySelector(".fk-timeline").textContent;
const items = () =>
  [...document.querySelectorAll("li")].map((item) => item.textContent.trim().replace(/ +/g, " "));

/** The handler's two routes. `cookie.tenant` is whom it takes the reader for. */
function stubHandler(cookie = {}) {
  const asked: { url: URL; headers: unknown }[] = [];
  vi.stubGlobal("fetch", async (path, { headers }) => {
    const url = new URL(path, "http://localhost");
    if (!url.pathname.endsWith("/history")) return Response.json(fakeSnapshot("fresh", cookie));
    asked.push({ url, headers });
    return Response.json(historyOf(cookie));
  });
  return asked;
}

test("says when a source was late and for how long, also where no monitor ran", async () => {
  await show(<Timeline history={historyOf()} />);
  expect(items()).toEqual(["Late for 30 minutes 10:00 UTC – 10:30 UTC"]);
  expect(text()).toContain("Fresh for 3 hours 30 minutes");
  expect(text()).toContain("Not checked for 20 hours");
});

test("draws the age in the colour of each status, changing at the deadline", async () => {
  await show(<Timeline history={historyOf()} />);
  const path = document.querySelector(".fk-area[data-status=warning]").getAttribute("d");
  const limit = document.querySelector("path.fk-limit[data-status=warning]").getAttribute("d");
  const [, x, y] = /^M([\d.]+) 100V([\d.]+)/.exec(path);
  expect(Number(x)).toBeCloseTo((100 * 22) / 24);
  expect(limit).toContain(` ${y}H`);
});

test("explains an incident under a dashboard's limit, one held open and one from upstream", async () => {
  const incidents = [
    { status: "warning", since: ago(2), endedAt: null, freshSince: ago(1.5), dashboard: "ops" },
    { status: "stale", since: ago(9), endedAt: ago(7), upstream: "payments" },
  ];
  await show(<Timeline history={historyOf({ incidents, incidentCount: 5 })} />);
  expect(items()).toEqual([
    "Late for 30 minutes Since 10:00 UTC Open Under the limit of the dashboard ops. Fresh since 10:30 UTC, and kept open to see whether that lasts.",
    "Not fresh for 2 hours, stale at worst 03:00 UTC – 05:00 UTC Caused by payments.",
  ]);
  expect(text()).toContain("3 earlier incidents are not listed.");
});

test("gives the greatest age and the limits, counted from the last sync", async () => {
  const readings = [{ ...reading(4, 1.5), asOf: ago(72), syncedAt: ago(4) }, reading(1.5, 0)];
  await show(<Timeline history={historyOf({ readings })} />);
  expect(text()).toContain("Greatest age: 2 hours 30 minutes · 10:30 UTC");
  expect(text()).toContain("Late above 2 hoursStale above 3 hours");
});

test("a pause is not listed as an incident", async () => {
  const readings = [{ ...reading(4, 1), warnAt: null, staleAt: null, reason: "paused" }];
  await show(<Timeline history={historyOf({ readings })} />);
  expect(text()).toContain("No incidents in this time.");
});

test("gives a length from merged readings as a rough one", async () => {
  const readings = [{ ...reading(4, 1), status: "warning" }];
  await show(<Timeline history={historyOf({ readings, isMerged: true })} />);
  expect(items()[0]).toContain("Late for about 3 hours");
});

test("loads the chosen range with the provider's headers, and again each minute", async () => {
  const asked = stubHandler();
  const headers = { authorization: "Bearer a" };
  await show(<Timeline provider={{ endpoint: "/api/freshness/?app=1", headers }} />);
  fireEvent.click(screen.getByRole("button", { name: "7 days" }));
  expect(text()).toContain("Loading history…");
  await pass();
  expect(asked.map(({ url }) => url.searchParams.get("from"))).toEqual([ago(24), ago(168)]);
  expect(asked[1]).toMatchObject({
    url: {
      pathname: "/api/freshness/v1/datasets/orders/history",
      search: expect.stringContaining("?app=1&"),
    },
    headers,
  });
  await pass(MINUTE + 16_000);
  expect([asked.length, items().length]).toEqual([3, 1]);
});

test("shows nothing of one tenant's history after a switch, not even in the first frame", async () => {
  const history = historyOf({ tenant: "acme" });
  const loadHistory = vi.fn(async () => history);
  const as = (tenant) => (
    <Timeline
      history={history}
      loadHistory={loadHistory}
      provider={{ snapshot: fakeSnapshot("fresh", { tenant }) }}
    />
  );
  const { rerender } = await show(as("acme"));
  expect(items()).toHaveLength(1);
  rerender(as("globex"));
  expect(items()).toEqual([]);
  await pass();
  expect([items(), loadHistory.mock.calls.length]).toEqual([[], 2]);
});

test("drops a history that came for another tenant, after a cookie changed", async () => {
  const cookie = { tenant: "acme" };
  stubHandler(cookie);
  await show(<Timeline provider={{ snapshot: undefined, endpoint: "/api/freshness" }} />);
  await pass(100);
  expect(items()).toHaveLength(1);
  cookie.tenant = "globex";
  await pass(2 * MINUTE);
  expect(text()).toContain("The history could not be loaded.");
});

test.each([
  ["is refused", () => Promise.reject(new Error("403"))],
  ["hangs", () => new Promise(() => {})],
  ["is something else", async () => historyOf({ readings: [null] })],
  ["has a bad time", async () => historyOf({ incidents: [{ status: "stale", since: "x" }] })],
])("says so where the answer %s", async (_, loadHistory) => {
  await show(<Timeline loadHistory={loadHistory} />);
  await pass(31_000);
  expect(text()).toContain("The history could not be loaded.");
});

test("a wrong range, or no way to a history, is told to the developer", async () => {
  await show(<Timeline range="1M" />);
  expect(takeMistakes().join()).toMatch(/range: cannot use "1M".*give the provider an endpoint/);
});

test("renders a given history on the server, translated, and hydrates", async () => {
  const provider = {
    snapshot: fakeSnapshot("fresh"),
    timeZone: undefined,
    locale: "de",
    messages: { timelineWarning: "{time} verspätet" },
  };
  const element = <Timeline history={historyOf()} provider={provider} />;
  const container = document.body.appendChild(document.createElement("div"));
  container.innerHTML = renderToString(element);
  expect(items()[0]).toContain("30 Minuten verspätet");
  const onRecoverableError = vi.fn();
  const root = await act(async () => hydrateRoot(container, element, { onRecoverableError }));
  expect([items().length, onRecoverableError.mock.calls]).toEqual([1, []]);
  act(() => root.unmount());
  container.remove();
});
