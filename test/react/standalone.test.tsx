import { fireEvent, screen } from "@testing-library/react";
import { renderToString } from "react-dom/server";
import { afterEach, expect, test, vi } from "vitest";
import { FreshnessBadge, FreshnessProvider } from "../../packages/react/index.js";
import {
  badge,
  fakeServer,
  HOUR,
  MINUTE,
  NOW,
  pass,
  show,
  status,
  takeMistakes,
  withFakeTime,
} from "./harness.js";

withFakeTime();
afterEach(() => vi.unstubAllEnvs());

test.each([
  new Date(NOW - HOUR),
  NOW - HOUR,
  (NOW - HOUR) / 1000,
  "2026-06-15T11:00:00Z",
  "2026-06-15T13:00:00+02:00",
  "2026-06-15 13:00:00+02",
  "2026-06-15T11:00",
  "2026-06-15T11:00:00+00",
  String((NOW - HOUR) / 1000),
  "2026061511",
  " 2026-06-15 11:00:00.000000\n",
  "2026-06-15 11:00:00 UTC",
])("reads %j the same in every viewer's zone", async (asOf) => {
  for (const zone of ["America/Los_Angeles", "Asia/Tokyo"]) {
    vi.stubEnv("TZ", zone);
    const { unmount } = await show(<FreshnessBadge asOf={asOf} sla="2h" />);
    expect([status(), badge().textContent]).toEqual(["fresh", "Updated 60 minutes ago"]);
    unmount();
  }
});

test.each([
  undefined,
  null,
  "",
  "soon",
  "06/03/2026",
  "June 15, 2026 11:00",
  "2026-02-30T00:00:00Z",
  "2026-06-15 11:00 AM",
  0,
  42,
  NaN,
  Infinity,
  new Date(NaN),
  NOW + 6 * MINUTE,
])("is unknown for %j", async (asOf) => {
  await show(<FreshnessBadge asOf={asOf} sla="2h" />);
  expect([status(), badge().textContent]).toEqual(["unknown", "Freshness unknown"]);
});

test.each([
  [5 * MINUTE, "fresh just now"],
  [5 * MINUTE + 1, "unknown null"],
])("a time %i ms ahead is %s", async (aheadMs, words) => {
  await show(
    <FreshnessBadge asOf={NOW + aheadMs} sla="2h">
      {({ status, ageText }) => `${status} ${ageText}`}
    </FreshnessBadge>,
  );
  expect(badge().textContent).toBe(words);
});

test("shows a date as a day, and no verdict without an SLA", async () => {
  await show(<FreshnessBadge asOf="2026-06-14" />);
  expect([status(), badge().textContent]).toEqual(["reference", "Updated yesterday"]);
});

test("badges share one timer, and each changes on its own deadline", async () => {
  const { container, unmount } = await show(
    [1000, 2000, 3000].map((leftMs) => (
      <FreshnessBadge key={leftMs} asOf={NOW - HOUR + leftMs} sla={{ staleAfter: "1h" }} />
    )),
  );
  const staleCount = () => container.querySelectorAll("[data-status=stale]").length;
  expect(vi.getTimerCount()).toBe(1);
  const counts = [];
  for (const ms of [1000, 1, 1000, 1000]) {
    await pass(ms);
    counts.push(staleCount());
  }
  expect(counts).toEqual([0, 1, 2, 3]);
  unmount();
  expect(vi.getTimerCount()).toBe(0);
});

test("inside a provider it uses the server's clock", async () => {
  vi.setSystemTime(NOW - 5 * HOUR);
  await show(
    <FreshnessProvider fetcher={fakeServer().fetcher}>
      <FreshnessBadge asOf={NOW - 4 * HOUR} sla="2h" />
    </FreshnessProvider>,
  );
  expect(badge().textContent).toBe("Stale · Updated 4 hours ago");
});

test.each(["2x", "120", 120, "0s", {}, { warnAfter: "1h", staleAfter: "soon" }])(
  "names the SLA %j as wrong, is unknown, and recovers when it is corrected",
  async (sla) => {
    const { rerender } = await show(<FreshnessBadge asOf={NOW} sla={sla} />);
    expect(status()).toBe("unknown");
    expect(takeMistakes()).toEqual([
      expect.stringContaining(`sla: cannot use ${JSON.stringify(sla)}; `),
    ]);
    rerender(<FreshnessBadge asOf={NOW} sla="2h" />);
    expect(status()).toBe("fresh");
  },
);

test("a badge with neither asOf nor a provider says what is missing", () => {
  expect(() => renderToString(<FreshnessBadge sources="orders" />)).toThrow(
    "<FreshnessProvider> is missing",
  );
});

test.each([20260614, "20260614"])("reads the date key %j as that day", async (asOf) => {
  await show(<FreshnessBadge asOf={asOf} />);
  expect(badge().textContent).toBe("Updated yesterday");
});

test.each([
  [NOW + HOUR, "The newest record is dated in the future."],
  ["soon", "No usable time was found."],
])("its details say why %j is unknown", async (asOf, reason) => {
  await show(<FreshnessBadge asOf={asOf} sla="2h" />);
  fireEvent.click(badge());
  expect(screen.getByRole("dialog")).toHaveTextContent(reason);
});
