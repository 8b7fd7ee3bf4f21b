import { fireEvent, render, renderHook, screen, within } from "@testing-library/react";
import { createRef, forwardRef, version } from "react";
import { expect, test, vi } from "vitest";
import { fakeSnapshot } from "../../packages/core/testing.js";
import { FreshnessBadge, FreshnessProvider, useFreshness } from "../../packages/react/index.js";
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
  show,
  status,
  takeMistakes,
  withFakeTime,
} from "./harness.js";

withFakeTime();

const provide = (snapshot, children, props = {}) =>
  show(
    <FreshnessProvider snapshot={snapshot} {...props}>
      {children}
    </FreshnessProvider>,
  );

test("runs on the React version that this project names", () => {
  expect(version.split(".")[0]).toBe(process.env.REACT_MAJOR);
});

test.each([
  ["fresh", "Updated 4 minutes ago", "4 minutes ago"],
  ["warning", "Late · Updated 2 hours ago", "Late · 2 hours old"],
  ["stale", "Stale · Updated 6 hours ago", "Stale · 6 hours old"],
  ["unknown", "Freshness unknown", "Freshness unknown"],
] as const)("says %s in words, full and compact", async (state, full, compact) => {
  await provide(
    fakeSnapshot(state),
    <>
      <FreshnessBadge />
      <FreshnessBadge compact />
    </>,
  );
  expect(screen.getAllByRole("button").map((button) => button.textContent)).toEqual([
    full,
    compact,
  ]);
  expect(status()).toBe(state);
});

test("is loading until the first answer, with no banner", async () => {
  render(<Page fetcher={fakeServer().fetcher} />);
  expect([status(), badge().textContent]).toEqual(["loading", "Checking freshness…"]);
  expect(banner()).not.toBeVisible();
  await pass();
  expect(status()).toBe("fresh");
});

test.each([
  ["no snapshot", undefined],
  ["an error body", { error: { code: "forbidden" } }],
  ["no sources", fakeSnapshot({})],
])("is unknown with %s and nothing to poll", async (_, snapshot) => {
  await show(<Page snapshot={snapshot} />);
  expect(status()).toBe("unknown");
  expect(banner()).toBeVisible();
  expect(banner()).toHaveTextContent("There is no source to check.");
  expect(takeMistakes()).toHaveLength(snapshot?.error ? 1 : 0);
});

test.each([
  [undefined, "stale"],
  ["a", "fresh"],
  [["a", "b"], "warning"],
  [["a", "typo"], "unknown"],
  [["a", "countries"], "fresh"],
  [[], "unknown"],
])("rolls up %j as %s", async (sources, expected) => {
  const countries = { age: "90d", sla: "none" };
  await provide(
    fakeSnapshot({ a: "fresh", b: "warning", c: "stale", countries }),
    <FreshnessBadge sources={sources} />,
  );
  expect(status()).toBe(expected);
  expect(takeMistakes()).toHaveLength(sources?.includes("typo") ? 1 : 0);
});

test("shows the age of reference data without calling it fresh", async () => {
  await show(<Page snapshot={fakeSnapshot({ countries: { age: "90d", sla: "none" } })} />);
  expect([status(), badge().textContent]).toEqual(["reference", "Updated 90 days ago"]);
  expect(banner()).not.toBeVisible();
});

test("changes status exactly on each deadline, without a poll", async () => {
  await show(<Page snapshot={fakeSnapshot({ orders: { age: "1h59m53s" } })} />);
  const seen = [];
  for (const ms of [7000, 1, HOUR - 1, 1]) {
    await pass(ms);
    seen.push(status());
  }
  expect(seen).toEqual(["fresh", "warning", "warning", "stale"]);
});

test.each([
  ["2026-06-15", "2026-06-15T07:00:00Z", "today"],
  ["2026-06-14", "2026-06-13T15:00:00Z", "yesterday"],
  ["2026-06-03", "2026-06-02T15:00:00Z", "3 Jun"],
  ["2025-06-03", "2025-06-03T00:00:00Z", "3 Jun 2025"],
])("shows the date %s as the same day to every viewer", async (asOfDay, asOf, day) => {
  for (const timeZone of ["Pacific/Kiritimati", "Pacific/Pago_Pago"]) {
    const snapshot = fakeSnapshot({ mart: { asOf, asOfDay, sla: "500d" } });
    const { unmount } = await show(<Page snapshot={snapshot} timeZone={timeZone} />);
    expect(badge().textContent).toBe(`Updated ${day}`);
    unmount();
  }
});

test("passes on its ref, class, handlers and other props", async () => {
  const ref = createRef<HTMLButtonElement>();
  const onClick = vi.fn((event) => event.preventDefault());
  await provide(
    fakeSnapshot(),
    <FreshnessBadge ref={ref} className="mine" id="x" onClick={onClick} />,
  );
  fireEvent.click(badge());
  expect(ref.current).toBe(badge());
  expect(badge()).toHaveClass("fk-badge", "mine");
  expect(badge().id).toBe("x");
  expect(onClick).toHaveBeenCalledOnce();
  expect(screen.queryByRole("dialog")).toBeNull();
});

test("keeps a render prop current", async () => {
  await provide(
    fakeSnapshot(),
    <FreshnessBadge>
      {({ worst, ageText }) => (
        <i>
          {worst}: {ageText}
        </i>
      )}
    </FreshnessBadge>,
  );
  await pass(MINUTE);
  expect(badge().innerHTML).toBe("<i>orders: 5 minutes ago</i>");
});

test("is one element until opened, then lists each source's facts, worst first", async () => {
  const snapshot = fakeSnapshot({
    orders: { owner: "data-eng", lastLoadedAt: iso(NOW - MINUTE), dueAt: iso(NOW + HOUR) },
    refunds: "unknown",
    mart: { asOfDay: "2026-06-03", dueAt: "2026-06-04T06:00:00.000Z" },
  });
  const { container } = await provide(
    snapshot,
    <p>
      <FreshnessBadge />
    </p>,
    { timeZone: "Europe/Berlin" },
  );
  expect(container.querySelectorAll("p *")).toHaveLength(1);

  fireEvent.click(badge());
  const rows = [...screen.getByRole("dialog").querySelectorAll(".fk-source")];
  expect(rows.map((row) => row.querySelector("strong")!.textContent)).toEqual([
    "mart",
    "refunds",
    "orders",
  ]);
  expect(rows[0]).toHaveTextContent(
    /due at 4 Jun 2026, 08:00 CEST has not arrived.Newest record 3 Jun 2026$/,
  );
  expect(rows[1]).toHaveTextContent("No load has been recorded");
  expect(rows[2]).toHaveTextContent(
    "Newest record 13:56 CESTLoaded 13:59 CESTNext load due 15:00 CESTOwner data-eng",
  );
  expect(screen.getAllByText(/Checked/).map((one) => one.textContent)).toEqual([
    "Checked just now",
  ]);
  expect(screen.queryByText("Check again")).toBeNull();
});

test("checks again from the details", async () => {
  const server = fakeServer();
  await show(<Page fetcher={server.fetcher} />);
  fireEvent.click(badge());
  server.load();
  fireEvent.click(within(screen.getByRole("dialog")).getByText("Check again"));
  await pass();
  expect(badge().textContent).toBe("Updated just now");
});

test("useFreshness gives the roll-up and each source's status as of now", async () => {
  const snapshot = fakeSnapshot({ a: "fresh", b: { age: "119m" }, c: "stale" });
  const { result } = renderHook(() => useFreshness(["a", "b"]), {
    wrapper: ({ children }) => (
      <FreshnessProvider snapshot={snapshot}>{children}</FreshnessProvider>
    ),
  });
  await pass(2 * MINUTE);
  expect(result.current).toMatchObject({
    status: "warning",
    worst: "b",
    asOf: iso(NOW - 119 * MINUTE),
    ageText: "2 hours ago",
    sources: [
      { id: "a", status: "fresh" },
      { id: "b", status: "warning" },
    ],
    isLoading: false,
    isBehind: false,
  });
  await expect(result.current.refresh()).resolves.toBeUndefined();
});

test.each([
  // New York's 8 March has 23 hours, and its 1 November 25.
  ["2026-03-08", "2026-03-08T05:00:00Z", "2026-03-09T00:30:00-04:00", "8 Mar"],
  ["2026-03-08", "2026-03-08T05:00:00Z", "2026-03-10T00:30:00-04:00", "8 Mar"],
  ["2026-11-01", "2026-11-01T04:00:00Z", "2026-11-01T23:30:00-05:00", "1 Nov"],
  ["2026-11-01", "2026-11-01T04:00:00Z", "2026-11-01T00:10:00-04:00", "today"],
  ["2026-11-01", "2026-11-01T04:00:00Z", "2026-11-02T00:30:00-05:00", "yesterday"],
])("never misnames %s (from %s) at %s, around a clock change", async (asOfDay, asOf, now, day) => {
  vi.setSystemTime(now);
  await show(<Page snapshot={fakeSnapshot({ mart: { asOf, asOfDay, sla: "9d" } })} />);
  expect(badge().textContent).toBe(`Updated ${day}`);
});

test("a month is a period, in the badge and in its details", async () => {
  const snapshot = fakeSnapshot({
    a: { asOf: "2026-05-31T15:00:00Z", asOfMonth: "2026-06", sla: "60d" },
  });
  await show(<Page snapshot={snapshot} timeZone="Pacific/Pago_Pago" />);
  expect(badge().textContent).toBe("Data for June 2026");
  fireEvent.click(badge());
  expect(screen.getByRole("dialog")).toHaveTextContent("Newest record June 2026");
});

test("the details list every late group, and the sentence the first three", async () => {
  const late = Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`g${n}`, `${10 - n}h`]));
  await show(
    <Page snapshot={fakeSnapshot({ a: { groups: { ...late, ok: "1m" } } })} timeZone="UTC" />,
  );
  expect(banner()).toHaveTextContent("g2 for 8 hours, g3 for 7 hours and 2 more.");
  fireEvent.click(badge());
  expect(screen.getByRole("dialog")).toHaveTextContent("g4 06:00 UTCg5 07:00 UTCChecked");
});

const Own = forwardRef((props, ref) => <span ref={ref} {...props} />);

test("asChild gives the app's element our state, text and details, and keeps its own props", async () => {
  const ref = createRef<HTMLButtonElement>();
  const onClick = vi.fn();
  const { container } = await provide(
    fakeSnapshot("stale"),
    <FreshnessBadge asChild ref={ref} className="more">
      <Own className="own" onClick={onClick} />
    </FreshnessBadge>,
  );
  const own = screen.getByRole("button", { name: "Stale · Updated 6 hours ago" });
  expect([container.firstChild, ref.current]).toEqual([own, own]);
  expect([own.className, own.dataset.status]).toEqual(["own more", "stale"]);
  fireEvent.keyDown(own, { key: "Enter" });
  expect(screen.getByRole("dialog")).toHaveTextContent("Newest record");
  expect(onClick).toHaveBeenCalledOnce();
});

test("asChild takes a function, whose element may have words of its own", async () => {
  await provide(
    fakeSnapshot(),
    <FreshnessBadge asChild>
      {({ state, ageText }) => <b className={state}>{ageText}</b>}
    </FreshnessBadge>,
  );
  await pass(4 * HOUR);
  expect(document.querySelector("b.stale[role=button]").innerHTML).toBe("4 hours ago");
});

test.each([undefined, "text"])("asChild with %j for an element is named", async (children) => {
  await provide(fakeSnapshot("stale"), <FreshnessBadge asChild>{children}</FreshnessBadge>);
  expect(takeMistakes()).toEqual([expect.stringContaining("asChild: needs one element")]);
  expect(status()).toBe("stale");
});
