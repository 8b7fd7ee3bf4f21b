import { fireEvent, screen, within } from "@testing-library/react";
import { Profiler } from "react";
import { renderToString } from "react-dom/server";
import { expect, test, vi } from "vitest";
import { fakeSnapshot } from "../../packages/core/testing.js";
import {
  FreshnessBadge,
  FreshnessProvider,
  FreshnessTile,
  StaleBanner,
} from "../../packages/react/index.js";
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
  takeMistakes,
  withFakeTime,
} from "./harness.js";

withFakeTime();

const lines = () => screen.getAllByRole("listitem").map((item) => item.textContent.trim());
function openDetails() {
  fireEvent.click(badge());
  return screen.getByRole("dialog");
}

test("banner and details name the late groups and the upstream source", async () => {
  const snapshot = fakeSnapshot({
    sales: { groups: { eu: "5h", us: "4m" } },
    mart: { age: "3d", upstream: { id: "p", label: "Payments" } },
  });
  await show(<Page snapshot={snapshot} />);
  expect(lines()).toEqual([
    "sales Nothing has come from eu for 5 hours. Updated 5 hours ago · limit 2 hours",
    "mart Built from Payments, which was late. Updated 3 days ago",
  ]);
  expect(openDetails()).toHaveTextContent(/Built from Payments.*Nothing has come from eu/);
});

test("a calm banner that was dismissed returns when another source is late", async () => {
  await show(
    <FreshnessProvider snapshot={fakeSnapshot({ a: "paused", b: { age: "119m" } })}>
      <StaleBanner dismissible />
    </FreshnessProvider>,
  );
  expect([banner().dataset.status, lines()]).toEqual([
    "paused",
    ["a Updates are paused. Updated 4 minutes ago"],
  ]);
  fireEvent.click(screen.getByText("Dismiss"));
  await pass(2 * MINUTE);
  expect(banner()).toHaveTextContent(/^Some data is late/);
});

test("a notice is text, is said once for its sources, and changes no status", async () => {
  const notice = {
    text: "<b>Maintenance</b>",
    url: "/status",
    from: iso(NOW + HOUR),
    until: iso(NOW + 2 * HOUR),
  };
  await show(<Page snapshot={fakeSnapshot({ a: { notice }, b: { notice } })} timeZone="UTC" />);
  expect(lines()).toEqual(["a and b <b>Maintenance</b> From 13:00 UTC · Until 14:00 UTC More"]);
  expect([badge().dataset.status, banner().hidden]).toEqual(["fresh", false]);
  expect(within(openDetails()).getAllByRole("link")[0]).toHaveAttribute("href", "/status");
});

test("an empty scope says why it is unknown", async () => {
  await show(<Page fetcher={() => Promise.reject(new Error("down"))} />);
  expect(banner()).toHaveTextContent("The server could not be reached.");
  expect(openDetails()).toHaveTextContent("The server could not be reached.");
});

test("exact times replace every age", async () => {
  await show(<Page snapshot={fakeSnapshot("stale")} exact timeZone="UTC" />);
  expect(badge().textContent).toBe("Stale · Updated 15 Jun 2026, 06:00:00 UTC");
  expect(banner()).not.toHaveTextContent("ago");
});

test.each([
  ["locale", "e", "de"],
  ["locale", "en_US", "de"],
  ["timeZone", "Europe/Berl", "Europe/Berlin"],
  ["headers", { "not a name": "s3cret" }, {}],
])("a wrong %s of %j is named at once, and the page stays up", async (name, wrong, right) => {
  vi.stubGlobal("fetch", () => new Promise(() => {}));
  const snapshot = fakeSnapshot("stale");
  const page = (value) => <Page snapshot={snapshot} endpoint="/f" {...{ [name]: value }} />;
  expect(renderToString(page(wrong))).toContain("Stale · Updated 6 hours ago");
  const { rerender } = await show(page(wrong));
  const mistakes = takeMistakes();
  expect(mistakes).toEqual([expect.stringContaining(`${name}: cannot use`)]);
  expect(mistakes[0]).not.toContain("s3cret");
  expect(openDetails()).toHaveTextContent(/Newest record .*\d\d:\d\d/);
  rerender(page(right));
  if (name === "locale") expect(badge()).toHaveTextContent("vor 6 Stunden");
  if (name === "timeZone") expect(screen.getByRole("dialog")).toHaveTextContent("08:00 CEST");
});

test("answers that change no words render nothing", async () => {
  const onRender = vi.fn();
  await show(
    <FreshnessProvider fetcher={fakeServer({ orders: 99 * HOUR }, { sla: "9d" }).fetcher}>
      <Profiler id="page" onRender={onRender}>
        <StaleBanner />
        <FreshnessBadge />
        <FreshnessTile />
        <FreshnessBadge asOf={NOW - 99 * HOUR} />
      </Profiler>
    </FreshnessProvider>,
  );
  onRender.mockClear();
  await pass(2 * MINUTE);
  expect(onRender).not.toHaveBeenCalled();
});
