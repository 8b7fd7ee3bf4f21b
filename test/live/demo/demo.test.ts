import { execFileSync } from "node:child_process";
import axe from "axe-core";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { launchChromium } from "../support/chromium.js";
import { npmStart, watchConsole, type WebApp } from "../support/web-app.js";

const PATIENCE = { timeout: 45_000, interval: 200 };

let demo: WebApp;
let browser: Browser;
let page: Page;
let complaints: string[];

beforeAll(async () => {
  execFileSync("npm", ["run", "--silent", "build"]);
  // Only React's development build warns of every hydration mismatch.
  demo = await npmStart(".", { NODE_ENV: "development", TZ: "America/Los_Angeles" });
  browser = await launchChromium();
});

afterAll(async () => {
  await browser?.close();
  await demo?.stop();
});

async function act(...actions: string[]) {
  for (const action of actions) {
    const response = await fetch(`${demo.url}/api/simulation`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ action }),
    });
    expect(response.status).toBe(200);
  }
}

async function open(options: BrowserContextOptions = {}) {
  page = await browser.newPage({ timezoneId: "Asia/Tokyo", ...options });
  complaints = watchConsole(page);
  // The first poll shows that the page has hydrated.
  const hydrated = options.javaScriptEnabled ?? page.waitForResponse(/api\/freshness/);
  await page.goto(demo.url);
  await hydrated;
}

beforeEach(() => act("bring database back", "resume orders", "resume inventory", "resume finance"));

afterEach(async () => {
  await page.close();
  expect(complaints).toEqual([]);
});

const press = (group: string, name: string) =>
  page.getByRole("group", { name: group }).getByRole("button", { name }).click();
const card = (name: string) => page.getByRole("region", { name });
const banner = () => page.locator(".fk-banner");

/** The page's badge, then those of revenue, stock and profit. */
function expectBadges(...statuses: string[]) {
  const read = () =>
    page.locator("main .fk-badge").evaluateAll((all) => all.map((one) => one.dataset.status));
  return expect.poll(read, PATIENCE).toEqual(statuses);
}

function expectAlert(text: RegExp) {
  const read = () => card("Alerts").getByRole("listitem").first().allTextContents();
  return expect.poll(read, PATIENCE).toEqual([expect.stringMatching(text)]);
}

test("a log source goes through all four states, and its owner is told", async () => {
  await open();
  await expectBadges("fresh", "fresh", "fresh", "fresh");
  expect(await banner().isVisible()).toBe(false);

  await press("Warehouse stock", "Age 1 h");
  await expectBadges("warning", "fresh", "warning", "fresh");
  expect(await banner().innerText()).toMatch(/Warehouse stock.*load due at/);
  await expectAlert(/Warehouse stock.* is late.*logistics/);

  await press("Warehouse stock", "Age 1 h");
  await expectBadges("stale", "fresh", "stale", "fresh");
  expect(await banner().innerText()).toContain("2 hours ago");
  await expectAlert(/Warehouse stock.* is stale/);

  await press("Warehouse stock", "Delete log row");
  await expectBadges("unknown", "fresh", "unknown", "fresh");
  expect(await banner().innerText()).toContain("No load has been recorded");

  await press("Warehouse stock", "Resume");
  await expectBadges("fresh", "fresh", "fresh", "fresh");
  expect(await banner().isVisible()).toBe(false);
  await expectAlert(/Warehouse stock.* is fresh again/);
});

test("nothing is fresh while the database is away, and all recovers when it is back", async () => {
  await open();
  await press("Database", "Take it away");
  await expectBadges("unknown", "unknown", "unknown", "unknown");
  expect(await banner().innerText()).toContain("could not be reached");
  expect(await (await fetch(demo.url)).text()).toContain("Data freshness is unknown");

  await press("Database", "Bring it back");
  await expectBadges("fresh", "fresh", "fresh", "fresh");
  // A chart's request can be on its way at the moment when the database goes.
  complaints = complaints.filter((text) => !text.includes("status of 503"));
});

test("a chart is fetched again when its source advances, and only then", async () => {
  await act("stop inventory", "stop finance");
  await open();
  const fetched = new Set<string>();
  page.on("request", (request) => fetched.add(new URL(request.url()).pathname));
  const revenue = () => card("Revenue").locator(".headline").innerText();
  const before = await revenue();
  await page.waitForRequest(/charts/);
  await expect.poll(revenue, PATIENCE).not.toBe(before);
  expect([...fetched].filter((path) => path.includes("charts"))).toEqual(["/api/charts/revenue"]);
});

test("ageing a table takes its newest rows off the chart", async () => {
  await open();
  const profit = () => card("Profit").locator(".headline").innerText();
  // Within an hour of midnight, the day reads as its date.
  expect(await card("Profit").innerText()).toMatch(/Updated (yesterday|\d+ [A-Z])/);
  for (let day = 0; day < 2; day++) {
    const before = await profit();
    await press("Daily ledger", "Age 24 h");
    await expect.poll(profit, PATIENCE).not.toBe(before);
  }
  await press("Order stream", "Age 1 h");
  await expectBadges("stale", "stale", "fresh", "stale");
});

test("the server's HTML has the banner and the charts before any script runs", async () => {
  await act("age orders");
  await open({ javaScriptEnabled: false });
  expect(await banner().innerText()).toMatch(/Order stream.*minutes ago.*checkout/);
  expect(await card("In stock").innerText()).toMatch(/House blend\s+\d,\d{3}/);
});

test.each(["light", "dark"] as const)(
  "a page in trouble hydrates cleanly, fits a phone and passes axe in %s",
  async (colorScheme) => {
    await act("age orders", "age inventory", "age finance");
    await open({ colorScheme, viewport: { width: 320, height: 640 } });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
    const violations = `${axe.source}; axe.run().then((result) => result.violations)`;
    expect(await page.evaluate(violations)).toEqual([]);
  },
);
