import { fireEvent, screen } from "@testing-library/react";
import { createRef } from "react";
import { expect, test } from "vitest";
import { fakeSnapshot } from "../../packages/core/testing.js";
import { FreshnessProvider, StaleBanner } from "../../packages/react/index.js";
import { badge, banner, HOUR, MINUTE, Page, pass, show, withFakeTime } from "./harness.js";

withFakeTime();

const lines = () => screen.getAllByRole("listitem").map((item) => item.textContent.trim());

test("is hidden and empty while fresh", async () => {
  await show(<Page snapshot={fakeSnapshot("fresh")} />);
  expect(banner()).not.toBeVisible();
  expect(banner()).toBeEmptyDOMElement();
  expect(banner().dataset.status).toBe("fresh");
});

test("says which sources, how old, against what limit and whose, worst first", async () => {
  const snapshot = fakeSnapshot({
    fine: "fresh",
    clicks: { age: "100m", sla: "90m" },
    refunds: "unknown",
    orders: { age: "5h", label: "<b>Orders</b>", owner: "$& team" },
  });
  await show(<Page snapshot={snapshot} />);
  expect(banner()).toHaveTextContent(/^Some data is out of date/);
  expect(lines()).toEqual([
    "<b>Orders</b> Updated 5 hours ago · limit 2 hours · owner $& team",
    "refunds No load has been recorded for this source.",
    "clicks Updated 100 minutes ago · limit 90 minutes",
  ]);
});

test.each([
  [{ sla: "90s" }, "limit 90 seconds"],
  [{ sla: "26h" }, "limit 26 hours"],
  [{ sla: "2d" }, "limit 2 days"],
  [{ businessLimitMs: 4 * HOUR }, "limit 4 business hours"],
  [{ businessLimitMs: HOUR }, "limit 1 business hour"],
  [{ businessLimitMs: 24 * HOUR }, "limit 24 business hours"],
])("words the limit of %j", async (fields, words) => {
  await show(
    <Page snapshot={fakeSnapshot({ a: { age: "9d", ...fields } })} timeZone="Europe/Berlin" />,
  );
  expect(lines()).toEqual([`a Updated 9 days ago · ${words}`]);
});

test.each([
  ["2026-06-15T04:00:00Z", "06:00 CEST"],
  ["2026-06-14T22:30:00Z", "00:30 CEST"],
  ["2026-06-14T04:00:00Z", "14 Jun 2026, 06:00 CEST"],
])("names the load that was due at %s", async (dueAt, time) => {
  await show(
    <Page snapshot={fakeSnapshot({ a: { age: "9d", dueAt } })} timeZone="Europe/Berlin" />,
  );
  expect(lines()).toEqual([`a The load due at ${time} has not arrived. Updated 9 days ago`]);
});

test("says a shared reason once, and still gives the age of what is known to be stale", async () => {
  const failed = { status: "unknown", age: "5m" } as const;
  const problem = { reason: "unreachable", meaning: "The database could not be reached." } as const;
  await show(<Page snapshot={fakeSnapshot({ a: failed, b: failed, c: { age: "9h", problem } })} />);
  const [shared, ...below] = screen.getAllByRole("listitem");
  expect(shared.firstChild).toHaveTextContent(/^The database could not be reached\.$/);
  expect([...shared.querySelectorAll("li")]).toEqual(below);
  expect(lines().slice(1)).toEqual([
    "c Updated 9 hours ago · limit 2 hours",
    "a and b Freshness unknown",
  ]);
});

test("an outage gives its reason once and each source one line, whatever else is wrong", async () => {
  const problem = { reason: "unreachable", meaning: "The database could not be reached." } as const;
  const snapshot = fakeSnapshot({
    orders: { age: "7h", problem },
    mart: { age: "7h", problem, upstream: { id: "p", label: "Payments" } },
    refunds: { age: "5m", problem },
    stock: { age: "5m", problem },
  });
  await show(<Page snapshot={snapshot} />);
  expect(banner().textContent.match(/could not be reached|orders|mart|refunds|stock/g)).toEqual([
    "could not be reached",
    "orders",
    "refunds",
    "stock",
    "mart",
  ]);
  expect(lines()).toContain("mart Built from Payments, which was late. Updated 7 hours ago");
});

test("does not say that a load is missing when it could not check", async () => {
  const source = { status: "unknown", age: "5m", dueAt: "2026-06-16T04:00:00Z" } as const;
  await show(<Page snapshot={fakeSnapshot({ a: source })} />);
  expect(lines()).toEqual(["a The database could not be reached. Updated 5 minutes ago"]);
});

test("folds all but three of many sources", async () => {
  const many = Object.fromEntries(
    Array.from({ length: 50 }, (_, i) => [`t${i}`, "stale" as const]),
  );
  await show(<Page snapshot={fakeSnapshot(many)} />);
  expect(screen.getByText("47 more").closest("details")!.querySelectorAll("li")).toHaveLength(47);
});

test("cannot be dismissed unless asked for", async () => {
  await show(<Page snapshot={fakeSnapshot("stale")} />);
  expect(screen.queryByText("Dismiss")).toBeNull();
});

test.each([
  ["nothing changes", [{ a: "warning", b: "fresh" }], false],
  ["it gets worse", [{ a: "stale", b: "fresh" }], true],
  ["another source is late", [{ a: "warning", b: "warning" }], true],
  [
    "it recovers and is late again",
    [
      { a: "fresh", b: "fresh" },
      { a: "warning", b: "fresh" },
    ],
    true,
  ],
])("after a dismissal, when %s", async (_, steps, returns) => {
  const page = (sources) => (
    <FreshnessProvider snapshot={fakeSnapshot(sources)}>
      <StaleBanner dismissible />
    </FreshnessProvider>
  );
  const { rerender } = await show(page({ a: "warning", b: "fresh" }));
  fireEvent.click(screen.getByText("Dismiss"));
  expect(banner()).not.toBeVisible();
  for (const step of steps) {
    rerender(page(step));
    await pass(MINUTE);
  }
  expect(!banner().hidden).toBe(returns);
});

test("takes a scope, a ref, props and a render prop", async () => {
  const ref = createRef<HTMLDivElement>();
  await show(
    <FreshnessProvider snapshot={fakeSnapshot({ a: "warning", b: "stale" })}>
      <StaleBanner sources="a" ref={ref} className="mine" id="x">
        {({ worst, dismiss }) => <button onClick={dismiss}>{worst}</button>}
      </StaleBanner>
    </FreshnessProvider>,
  );
  expect(ref.current).toBe(document.querySelector("#x.fk-banner.mine[data-status=warning]"));
  fireEvent.click(screen.getByText("a"));
  expect(banner()).not.toBeVisible();
});

test("follows a change of locale and messages, problems included", async () => {
  const snapshot = fakeSnapshot({ a: "stale", b: "unknown" });
  const { rerender } = await show(<Page snapshot={snapshot} />);
  const messages = {
    updated: "Stand: {age}",
    stale: (text) => `${text}!`,
    limit: "Grenze {time}",
    "no-record": "Nie geladen.",
  };
  rerender(<Page snapshot={snapshot} locale="de" messages={messages} />);
  expect(badge().textContent).toBe("a: Stand: vor 6 Stunden!");
  expect(lines()).toEqual(["a Stand: vor 6 Stunden · Grenze 2 Stunden", "b Nie geladen."]);
});

test("screen readers hear changes of status, and never ticks", async () => {
  const { unmount } = await show(<Page snapshot={fakeSnapshot({ orders: { age: "110m" } })} />);
  const regions = () => document.querySelectorAll("[aria-live], [role=status], [role=alert]");
  const [region] = regions();
  const heard = [];
  new MutationObserver(() => heard.push(region.textContent)).observe(region, { childList: true });
  expect(region).toBeEmptyDOMElement();
  await pass(5 * HOUR);
  expect(heard).toEqual([
    "orders: Late · Updated 2 hours ago",
    "orders: Stale · Updated 3 hours ago",
  ]);
  expect(regions()).toHaveLength(1);
  unmount();
  expect(regions()).toHaveLength(0);
});
