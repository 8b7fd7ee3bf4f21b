import { fireEvent, screen } from "@testing-library/react";
import { expect, test } from "vitest";
import { fakeSnapshot, type FakeSource } from "../../packages/core/testing.js";
import { FreshnessTable, FreshnessTile } from "../../packages/react/index.js";
import { badge, banner, HOUR, Page, pass, show, status, withFakeTime } from "./harness.js";

withFakeTime();

function showRefunds(fake: FakeSource, children = null) {
  const snapshot = fakeSnapshot({ refunds: { sla: "1h", quietFor: "7d", ...fake } });
  return show(
    <Page snapshot={snapshot} timeZone="UTC">
      {children}
    </Page>,
  );
}

const line = () => banner().querySelector("li")?.textContent;

test.each([
  [{ age: "3d", synced: "4m" }, "fresh", "Synced 4 minutes ago", undefined],
  [
    { age: "3d", synced: "9h", failed: "1h" },
    "stale",
    "Stale · Synced 9 hours ago · The last sync failed",
    "refunds Synced 9 hours ago · The last sync failed · limit 1 hour",
  ],
  [
    { age: "3d", synced: "20m", failed: "5m" },
    "fresh",
    "Synced 20 minutes ago · The last sync failed",
    undefined,
  ],
  [
    { age: "30d", synced: "4m" },
    "stale",
    "Stale · Syncs run, but nothing has arrived for 30 days",
    "refunds Syncs run, but nothing has arrived for 30 days",
  ],
  [
    { age: "30d", synced: "2d" },
    "stale",
    "Stale · Updated 30 days ago",
    "refunds Updated 30 days ago",
  ],
  [{ age: "2m", synced: "9h" }, "fresh", "Updated 2 minutes ago", undefined],
  [{ status: "first-load" }, "first-load", "Waiting for first load", undefined],
] as const)("%j is %s: %s", async (fake, state, text, bannerLine) => {
  await showRefunds(fake);
  expect([status(), badge().textContent, line()]).toEqual([state, text, bannerLine]);
  expect(banner().hidden).toBe(!bannerLine);
});

test.each([
  [{ age: "3d", synced: "4m" }, "Newest record 12 Jun 2026, 12:00 UTCLast sync 11:56 UTC"],
  [{ age: "30d", synced: "4m" }, "Newest record 16 May 2026, 12:00 UTCLast sync 11:56 UTC"],
  [{ age: "3d", synced: "9h", failed: "1h" }, "Last sync 03:00 UTCFailed sync 11:00 UTC"],
])("the details of %j give each time", async (fake, facts) => {
  await showRefunds(fake);
  fireEvent.click(badge());
  expect(screen.getByRole("dialog")).toHaveTextContent(facts);
});

test("stops saying that syncs run once the last of them is past the limit", async () => {
  await showRefunds({ age: "30d", synced: "4m" });
  await pass(HOUR);
  expect(badge().textContent).toBe("Stale · Updated 30 days ago");
});

test("a tile, a table and print say that the age is a sync's", async () => {
  await showRefunds({ age: "3d", synced: "20m", failed: "5m" }, [
    <FreshnessTile key="tile" />,
    <FreshnessTable key="table" />,
  ]);
  const name = "Synced 20 minutes ago · The last sync failed";
  expect(screen.getAllByRole("button", { name })).toHaveLength(3);
  expect(badge().dataset.exact).toBe("Synced 15 Jun 2026, 11:40:00 UTC · The last sync failed");
});
