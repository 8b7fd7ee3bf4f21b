import { expect, test } from "vitest";
import { fakeSnapshot } from "../../../packages/core/testing.js";
import { eventually, sendJson, withSite } from "./site.js";

const open = withSite();

const PHONE = { viewport: { width: 360, height: 640 } };
const many = (count, fake) =>
  fakeSnapshot(Object.fromEntries(Array.from({ length: count }, (_, i) => [`t${i}`, fake])));
const show = (page, props) => page.evaluate((given) => window.setProps(given), props);
const overlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

const openTile = (state, context = {}) =>
  open({
    props: { snapshot: fakeSnapshot(state), hasChart: true },
    answer: (response) => sendJson(response, "Revenue by day, in all regions and currencies"),
    context,
  });

test("a tile's badge keeps its place, its details and the focus as its status changes", async () => {
  const { page } = await openTile("warning");
  await page.getByText("Revenue by day").waitFor();
  const tile = page.locator(".fk-tile");
  const badge = tile.locator(".fk-badge");
  const place = async () => {
    const [own, outer] = [await badge.boundingBox(), await tile.boundingBox()];
    return [own.x - outer.x, own.y - outer.y].map(Math.round);
  };
  const before = await place();
  await badge.click();
  for (const state of ["fresh", "stale"]) {
    // The chart's query holds on to its own reading, so it is the limit that changes.
    const snapshot = await page.evaluate(() => JSON.parse(document.body.dataset.props).snapshot);
    const deadline = new Date(Date.now() + (state === "fresh" ? 1e7 : -1e3)).toISOString();
    Object.assign(snapshot.sources[0], { warnAt: deadline, staleAt: deadline });
    await show(page, { snapshot, hasChart: true });
    await eventually(() => tile.getAttribute("data-status")).toBe(state);
    expect(await page.getByRole("dialog").isVisible()).toBe(true);
    expect(await page.evaluate(() => document.activeElement.role)).toBe("dialog");
    expect(await place()).toEqual(before);
  }
});

test("a tile's badge covers nothing of the tile, with no padding on a phone", async () => {
  const { page } = await openTile("stale", PHONE);
  await page.addStyleTag({ content: ".fk-tile { padding: 0 !important }" });
  const title = await page.getByText("Revenue by day").boundingBox();
  expect(overlap(title, await page.locator(".fk-tile .fk-badge").boundingBox())).toBe(false);
});

test("open details follow their row when the table sorts it elsewhere", async () => {
  const { now } = fakeSnapshot();
  const history = { source: "a", from: now, to: now, timeMs: {}, readings: [], incidents: [] };
  const { page } = await open({
    props: { snapshot: fakeSnapshot({ a: "stale", b: "warning" }), history },
  });
  await page.locator('[data-source="a"] .fk-badge').click();
  await show(page, { snapshot: fakeSnapshot({ a: "fresh", b: "warning" }), history });
  await eventually(() => page.locator("tbody tr").last().getAttribute("data-source")).toBe("a");
  await eventually(() => page.getByRole("dialog").isVisible()).toBe(true);
});

test.each([100, 250, 310, 400, 600])(
  "on a phone, long details leave a badge at %i px uncovered, and are whole",
  async (top) => {
    const { page } = await open({ props: { snapshot: many(12, "fresh") }, context: PHONE });
    await page.addStyleTag({ content: `#corner { position: fixed; top: ${top}px; left: 120px }` });
    await page.click("#corner");
    const box = await page.locator(".fk-details").boundingBox();
    expect(overlap(box, await page.locator("#corner").boundingBox())).toBe(false);
    expect(
      Math.min(box.x, box.y, 360 - box.x - box.width, 640 - box.y - box.height),
    ).toBeGreaterThan(0);
    expect(box.height).toBeGreaterThan(250);
  },
);

test("long details are shaded at their foot until they are scrolled to the end", async () => {
  const { page, badge } = await open({ props: { snapshot: many(12, "fresh") }, context: PHONE });
  await badge.click();
  const { x, y, height } = await page.getByRole("dialog").boundingBox();
  // A pixel in the margin beside the text.
  const pixelAt = (top) => page.screenshot({ clip: { x: x + 4, y: top, width: 1, height: 1 } });
  const isShaded = async () => !(await pixelAt(y + height - 42)).equals(await pixelAt(y + 20));
  expect(await isShaded()).toBe(true);
  await page.keyboard.press("End");
  await eventually(isShaded).toBe(false);
});

test("a healthy page says so, and a broken one names what is wrong, cause first", async () => {
  const daily = { label: "Finance", age: "23h", sla: "26h" };
  const { page, text, banner } = await open({
    props: { snapshot: fakeSnapshot({ orders: "fresh", daily }) },
  });
  expect(await text()).toBe("Up to date");
  const snapshot = fakeSnapshot({
    daily,
    orders: { label: "Orders", groups: { Europe: "150m", Asia: "1m" } },
    sellers: {
      label: "Best sellers",
      age: "1m",
      staleAt: new Date(Date.now() - 1000).toISOString(),
      upstream: { id: "orders", label: "Orders" },
    },
  });
  await show(page, { snapshot });
  await eventually(text).toBe("Best sellers: Stale · Held up by Orders");
  expect(await banner.getByRole("listitem").allTextContents()).toEqual([
    "Orders Nothing has come from Europe for 2 hours. Updated 2 hours ago · limit 2 hours",
    "Best sellers Built from Orders, which was late. Updated 1 minute ago",
  ]);
});

test("a compact badge says that its time is the data's age", async () => {
  const { page } = await open({ props: { snapshot: fakeSnapshot({ orders: { age: "5h" } }) } });
  expect(await page.locator("#corner").textContent()).toBe("Stale · 5 hours old");
});

test("an outage is one line, and a fourth line is not folded away", async () => {
  const { page, banner } = await open({
    props: { snapshot: many(9, { status: "unknown", age: "5m" }) },
  });
  expect(await banner.getByRole("listitem").allTextContents()).toEqual([
    "t0, t1, t2 and 6 more The database could not be reached.",
  ]);
  await show(page, { snapshot: many(4, "stale") });
  await eventually(() => banner.getAttribute("data-status")).toBe("stale");
  expect(await banner.getByRole("listitem").count()).toBe(4);
});

test("the details of a fresh source give one time, to the minute, and no load that was due", async () => {
  const dueAt = new Date(Date.now() - 60_000).toISOString();
  const { page, badge } = await open({ props: { snapshot: fakeSnapshot({ orders: { dueAt } }) } });
  await badge.click();
  const text = await page.getByRole("dialog").innerText();
  expect(text.match(/\d\d(:\d\d)+/g)).toEqual([expect.stringMatching(/^\d\d:\d\d$/)]);
  expect(text).not.toMatch(/due/i);
});
