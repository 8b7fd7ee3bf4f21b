import axe from "axe-core";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { launchChromium } from "../support/chromium.js";
import { npmStart, watchConsole, type WebApp } from "../support/web-app.js";

const PATIENCE = { timeout: 45_000, interval: 200 };

let demo: WebApp;
let browser: Browser;
let page: Page;
let windows: { page: Page; complaints: string[] }[] = [];
/** What the browser may log in this test, because the test breaks something. */
let excused: RegExp | undefined;

beforeAll(async () => {
  // Only React's development build warns of every hydration mismatch.
  demo = await npmStart(".", { NODE_ENV: "development", TZ: "America/Los_Angeles" });
  browser = await launchChromium();
});

afterAll(async () => {
  await browser?.close();
  await demo?.stop();
});

const headers = { workspace: "aurora", "content-type": "application/json" };

async function act(...actions: string[]) {
  for (const action of actions) {
    const body = JSON.stringify({ action });
    const response = await fetch(`${demo.url}/api/simulation`, { method: "POST", headers, body });
    expect(response.status).toBe(200);
  }
}

const get = async (path: string) => (await fetch(`${demo.url}/api/${path}`, { headers })).json();
const sourceOf = async (id: string) => (await get(`freshness?sources=${id}`)).sources[0];

/** Opens a window. The helpers below work on the last one, unless they are given another. */
async function open(options: BrowserContextOptions = {}, workspace = "aurora") {
  page = await browser.newPage({ timezoneId: "Asia/Tokyo", ...options });
  windows.push({ page, complaints: watchConsole(page) });
  // The first poll shows that the page has hydrated.
  const hydrated = options.javaScriptEnabled ?? page.waitForResponse(/api\/freshness/);
  await page.goto(`${demo.url}/?workspace=${workspace}`);
  await hydrated;
  return page;
}

beforeEach(() => act("start over"));

afterEach(async () => {
  const complaints = windows
    .flatMap((one) => one.complaints)
    .filter((text) => !excused?.test(text));
  await Promise.all(windows.map((one) => one.page.close()));
  windows = [];
  excused = undefined;
  expect(complaints).toEqual([]);
});

const group = (name: string, on = page) => on.getByRole("group", { name });
const button = (title: string, name: string, on = page) =>
  group(title, on).getByRole("button", { name, exact: true });
const press = (title: string, name: string, on = page) => button(title, name, on).click();
const switchTo = (name: string) => page.getByRole("radio", { name }).check();
const card = (name: string, on = page) => on.getByRole("region", { name });
const headline = (name: string, on = page) => card(name, on).locator(".headline").innerText();
const banner = () => page.locator(".fk-banner");
const expectBanner = (text: RegExp) =>
  expect.poll(() => banner().allInnerTexts(), PATIENCE).toEqual([expect.stringMatching(text)]);

/** The page's badge, then those of revenue, best sellers, stock and profit. */
function expectBadges(statuses: string) {
  const read = () =>
    page.locator("main .fk-badge").evaluateAll((all) => all.map((one) => one.dataset.status));
  return expect.poll(read, PATIENCE).toEqual(statuses.split(" "));
}

const ALL_FRESH = "fresh fresh fresh fresh fresh";

/** A letter for each column: f(ull), p(artial) or n(one). */
const columnsOf = (name: string) =>
  card(name)
    .locator(".plot > div")
    .evaluateAll((all) => all.map((one) => one.dataset.coverage[0]).join(""));

function expectAlert(text: RegExp) {
  const read = () => card("Alerts").getByRole("listitem").allTextContents();
  return expect.poll(read, PATIENCE).toContainEqual(expect.stringMatching(text));
}

// First, since the monitor holds back its alerts about a source that keeps relapsing.
test("a source goes through all four states, and its owner is told", async () => {
  await open();
  await expectBadges(ALL_FRESH);
  expect(await banner().isVisible()).toBe(false);

  await press("Warehouse stock", "Age 1 h");
  await expectBadges("warning fresh fresh warning fresh");
  await expectBanner(/Warehouse stock.*load due at/);
  await expectAlert(/Warehouse stock.* is late.*logistics/);

  await press("Warehouse stock", "Age 1 h");
  await expectBadges("stale fresh fresh stale fresh");
  await expectBanner(/2 hours ago/);
  await expectAlert(/Warehouse stock.* is stale/);

  await press("Warehouse stock", "Empty");
  await expectBadges("unknown fresh fresh unknown fresh");
  await expectBanner(/Warehouse stock.*holds no record/);

  await press("Warehouse stock", "Resume");
  await expectBadges(ALL_FRESH);
  expect(await banner().isVisible()).toBe(false);
  await expectAlert(/Warehouse stock.* is fresh again/);
});

test("a workspace with a dead sync is stale, though the others keep the table new", async () => {
  await open({}, "birch");
  await expectBadges("stale stale stale fresh fresh");
  await expectBanner(/Order stream.*7 hours ago[^]*connection has expired/);
  expect(await columnsOf("Revenue")).toMatch(/^f+pn{7,8}$/);
  await expectAlert(/Order stream[^]*birch/);

  await press("Order stream", "Resume");
  await expectBadges(ALL_FRESH);
  // In an hour's first seconds, it has no rows yet.
  expect(await columnsOf("Revenue")).toMatch(/^f+p[pn]?$/);
  await expect.poll(() => banner().isVisible(), PATIENCE).toBe(false);
});

test("a workspace before its first load is calm, and never fresh", async () => {
  await open({}, "copper");
  await expectBadges("first-load fresh fresh fresh first-load");
  await expectBanner(/on its way[^]*Daily ledger/);
  expect(await card("Profit").innerText()).toContain("No data yet");

  await press("Daily ledger", "Resume");
  await expectBadges(ALL_FRESH);
  expect(await headline("Profit")).toMatch(/\$\d/);
});

test("a stopped region is named, and the hours that lack it are drawn as partial", async () => {
  await open();
  await press("Order stream", "Stop Europe");
  await expectBadges("stale stale stale fresh fresh");
  await expectBanner(/Order stream.*3 hours ago.*Late for Europe\./);
  expect(await columnsOf("Revenue")).toMatch(/^f+p{4}[pn]?$/);
});

test("a load of 3 rows leaves the stock late, and is named as the cause", async () => {
  await open();
  await press("Warehouse stock", "Load 3 rows");
  await expectBadges("warning fresh fresh warning fresh");
  await expectBanner(/Warehouse stock.*(minutes|hour) ago.*Too few records have arrived/);
  const { asOf, lastLoadedAt } = await sourceOf("inventory");
  // The three rows did land.
  expect(Date.parse(lastLoadedAt) - Date.parse(asOf)).toBeGreaterThanOrEqual(3_600_000);
});

test("a mart that is rebuilt on time from a dead stream is stale, and names it", async () => {
  await open();
  await press("Order stream", "Age 1 h");
  await expectBadges("stale stale stale fresh fresh");
  await expectBanner(/Best sellers.*Built from Order stream, which was late\./);
  const { lastLoadedAt } = await sourceOf("best_sellers");
  expect(Date.now() - Date.parse(lastLoadedAt)).toBeLessThan(60_000);
});

/** Runs in the page. Notes what it shows at each frame, and at each change between frames. */
function recordFrames() {
  const frames = (window.frameLog = []);
  function note() {
    const workspace = document.querySelector("input:checked").parentElement.textContent;
    const marked = document.querySelectorAll(":is(.fk-badge, .fk-tile, .fk-banner)[data-status]");
    frames.push({
      workspace,
      statuses: [...new Set([...marked].map((one) => one.dataset.status))],
      text: document.querySelector("main").textContent,
      revenue: document.querySelector("[aria-label=Revenue] .fk-tile").dataset.status,
      profit: document.querySelector("[aria-label=Profit] .fk-tile").dataset.status,
    });
  }
  const changes = { subtree: true, childList: true, attributes: true, characterData: true };
  new MutationObserver(note).observe(document.body, changes);
  requestAnimationFrame(function onFrame() {
    note();
    requestAnimationFrame(onFrame);
  });
}

test("switching workspace never shows the other's verdict, in any frame", async () => {
  const settled = {
    Aurora: ALL_FRESH,
    Birch: "stale stale stale fresh fresh",
    Copper: "first-load fresh fresh fresh first-load",
  };
  await open();
  await expectBadges(ALL_FRESH);
  await page.evaluate(recordFrames);
  for (const name of ["Birch", "Aurora", "Copper", "Birch", "Copper", "Aurora"]) {
    await switchTo(name);
    await expectBadges(settled[name]);
  }

  // An answer for Birch that arrives when the reader is already back at Aurora.
  let release;
  const held = new Promise((resolve) => (release = resolve));
  await page.route(/api\/freshness/, async (route) => {
    if (route.request().headers().workspace === "birch") await held;
    await route.continue().catch(() => {});
  });
  await Promise.all([page.waitForRequest(/api\/freshness/), switchTo("Birch")]);
  await switchTo("Aurora");
  release();
  await page.waitForResponse(/api\/freshness/);
  await expectBadges(ALL_FRESH);

  const frames = await page.evaluate(() => window.frameLog);
  const showing = (shows) =>
    [...new Set(frames.filter(shows).map((one) => one.workspace))].sort((a, b) =>
      a.localeCompare(b),
    );
  expect(showing(({ statuses }) => statuses.includes("stale"))).toEqual(["Birch"]);
  expect(showing(({ text }) => text.includes("connection has expired"))).toEqual(["Birch"]);
  expect(showing(({ statuses }) => statuses.includes("first-load"))).toEqual(["Copper"]);
  expect(showing(({ revenue }) => revenue === "fresh")).toEqual(["Aurora", "Copper"]);
  expect(showing(({ profit }) => profit === "fresh")).toEqual(["Aurora", "Birch"]);
});

test("a second window follows rows that are deleted and loaded again, and so do its controls", async () => {
  const first = await open();
  await open();
  const whole = await headline("Profit");
  const expectSameProfit = async () => {
    const read = async () => (await headline("Profit")) === (await headline("Profit", first));
    await expect.poll(read, PATIENCE).toBe(true);
  };

  await press("Daily ledger", "Age 24 h", first);
  await expect.poll(() => columnsOf("Profit"), PATIENCE).toMatch(/^f+n$/);
  expect(await headline("Profit")).not.toBe(whole);
  await expectSameProfit();
  await button("Daily ledger", "Resume").waitFor();

  await press("Daily ledger", "Resume", first);
  await expect.poll(() => columnsOf("Profit"), PATIENCE).toMatch(/^f+$/);
  await expectBadges(ALL_FRESH);
  const chart = await get("charts/profit");
  expect(await headline("Profit")).toContain(chart.at(-1).values[0].toLocaleString("en-US"));
  await expectSameProfit();
  await button("Daily ledger", "Stop").waitFor();
});

test("a notice shows over fresh data, for its workspace alone, until it is ended", async () => {
  await open();
  await press("Order stream", "Post notice");
  await expectBanner(/About this data[^]*payment provider/);
  await expectBadges(ALL_FRESH);
  expect(await (await fetch(`${demo.url}/?workspace=copper`)).text()).not.toContain("provider");
  await press("Order stream", "End notice");
  await banner().waitFor({ state: "hidden" });
});

test("presses made offline fail then, and do not fire later", async () => {
  excused = /ERR_INTERNET_DISCONNECTED|Failed to fetch/;
  await open();
  await page.context().setOffline(true);
  await press("Daily ledger", "Age 24 h");
  await press("Warehouse stock", "Age 1 h");
  await page.getByRole("alert").getByText("That did not work").waitFor();

  const sent = [];
  page.on("request", (request) => request.method() === "POST" && sent.push(request.postDataJSON()));
  await page.context().setOffline(false);
  await press("Order stream", "Stop");
  await button("Order stream", "Resume").waitFor();
  expect(sent).toEqual([{ action: "stop orders" }]);
});

test("nothing is fresh while the database is away, and all recovers when it is back", async () => {
  // A chart's request can be on its way at the moment when the database goes.
  excused = /status of 503/;
  await open();
  await press("Database", "Take it away");
  await expectBadges("unknown unknown unknown unknown unknown");
  await expectBanner(/could not be reached/);
  expect(await (await fetch(demo.url)).text()).toContain("Data freshness is unknown");

  await group("Warehouse stock").locator(".fk-badge").click();
  expect(await page.getByRole("dialog").innerText()).toContain("could not be reached");
  await page.keyboard.press("Escape");

  await press("Database", "Bring it back");
  await expectBadges(ALL_FRESH);
});

test("a chart is fetched again when its source advances, and only then", async () => {
  await act("stop inventory", "stop finance");
  await open();
  const fetched = new Set<string>();
  page.on("request", (request) => fetched.add(new URL(request.url()).pathname));
  const before = await headline("Revenue");
  await page.waitForRequest(/charts\/revenue/);
  await expect.poll(() => headline("Revenue"), PATIENCE).not.toBe(before);
  expect([...fetched].filter((path) => /stock|profit/.test(path))).toEqual([]);
});

test("the server's HTML has the banner and the charts before any script runs", async () => {
  await open({ javaScriptEnabled: false }, "birch");
  expect(await banner().innerText()).toMatch(/Order stream.*7 hours ago/);
  expect(await card("In stock").innerText()).toMatch(/House blend\s+\d,\d{3}/);
  expect(await columnsOf("Revenue")).toMatch(/^f+pn+$/);
});

test.each(["light", "dark"] as const)(
  "a page in trouble hydrates cleanly, fits a phone and passes axe in %s",
  async (colorScheme) => {
    await act("age inventory");
    await open({ colorScheme, viewport: { width: 320, height: 640 } }, "birch");
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
    const violations = `${axe.source}; axe.run().then((result) => result.violations)`;
    expect(await page.evaluate(violations)).toEqual([]);
  },
);
