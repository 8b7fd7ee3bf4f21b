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
const alerts = () => page.getByRole("complementary", { name: "Alerts" });
const banner = () => page.locator(".fk-banner");
const expectBanner = (text: RegExp) =>
  expect.poll(() => banner().allInnerTexts(), PATIENCE).toEqual([expect.stringMatching(text)]);

/** The page's badge, then those of orders, best sellers, refunds, stock and profit. */
function expectBadges(statuses: string) {
  const read = () =>
    page.locator("main .fk-badge").evaluateAll((all) => all.map((one) => one.dataset.status));
  return expect.poll(read, PATIENCE).toEqual(statuses.split(" "));
}

const ALL_FRESH = "fresh fresh fresh fresh fresh fresh";

/** A letter for each column: f(ull), p(artial) or n(one). */
const columnsOf = (name: string) =>
  card(name)
    .locator(".plot > div")
    .evaluateAll((all) => all.map((one) => one.dataset.coverage[0]).join(""));

function expectAlert(text: RegExp) {
  const read = () => alerts().locator("ol > li").allTextContents();
  return expect.poll(read, PATIENCE).toContainEqual(expect.stringMatching(text));
}

// First, since the monitor holds back its alerts about a source that keeps relapsing.
test("a source goes through all four states, and its owner is told", async () => {
  await open();
  await expectBadges(ALL_FRESH);
  expect(await banner().isVisible()).toBe(false);

  await press("Stock", "Age 1 h");
  await expectBadges("warning fresh fresh fresh warning fresh");
  await expectBanner(/Stock.*load due at/);
  await expectAlert(/Stock.* is late.*logistics/);

  await press("Stock", "Age 1 h");
  await expectBadges("stale fresh fresh fresh stale fresh");
  await expectBanner(/2 hours ago/);
  await expectAlert(/Stock.* is stale/);

  await press("Stock", "Empty");
  await expectBadges("unknown fresh fresh fresh unknown fresh");
  await expectBanner(/Stock.*no data/);

  await press("Stock", "Resume");
  await expectBadges(ALL_FRESH);
  expect(await banner().isVisible()).toBe(false);
  await expectAlert(/Stock.* is fresh again/);
});

test("an alert that is held back is listed as such, and goes when the source is fresh", async () => {
  await open();
  const held = () => alerts().locator("[data-held]").allInnerTexts();
  await press("Stock", "Age 1 h");
  await expect
    .poll(held, PATIENCE)
    .toContainEqual(expect.stringMatching(/^Stock is not fresh\s+Held\b/));
  await press("Stock", "Resume");
  await expect
    .poll(held, PATIENCE)
    .not.toContainEqual(expect.stringMatching(/^Stock is not fresh/));
});

test("a quiet day is fresh with whole zeros, and a stopped or failed sync is stale", async () => {
  await open();
  const badge = () => card("Refunds").locator(".fk-badge").innerText();
  await press("Refunds", "Quiet day");
  await expect.poll(() => headline("Refunds"), PATIENCE).toMatch(/^\$0\s/);
  await expectBadges(ALL_FRESH);
  expect(await badge()).toMatch(/Synced/);
  expect(await columnsOf("Refunds")).toMatch(/^f{22,}p[pn]?$/);

  await press("Refunds", "Stop sync");
  await expectBadges("stale fresh fresh stale fresh fresh");
  expect(await columnsOf("Refunds")).toMatch(/^f+pn{8,}$/);
  expect(await banner().innerText()).not.toContain("failed");

  await press("Refunds", "Fail sync");
  await expectBanner(/Refunds.*The last sync failed/);
  await press("Refunds", "Resume sync");
  await expectBadges(ALL_FRESH);
  expect(await badge()).not.toContain("failed");
});

test("the banner calls each source what its card does, and charts have a value axis", async () => {
  await act("age inventory", "stop sync", "age finance", "age finance", "stop europe");
  await open();
  const titles = await page.locator(".card h2").allInnerTexts();
  expect(titles).toHaveLength(5);
  for (const title of titles) expect(await banner().textContent()).toContain(title);
  expect(await card("Orders").locator(".values").innerText()).toMatch(/^\$[\d,]+\s\$[\d,]+\s\$0$/);
});

test("Back and Forward go through every workspace that was seen", async () => {
  await open();
  await switchTo("Birch");
  await switchTo("Copper");
  await page.goBack();
  await page.getByRole("radio", { name: "Birch", checked: true }).waitFor();
  await expectBadges("stale stale stale fresh fresh fresh");
  await page.goBack();
  await page.getByRole("radio", { name: "Aurora", checked: true }).waitFor();
  await page.goForward();
  await page.getByRole("radio", { name: "Birch", checked: true }).waitFor();
});

test("on a phone, a button and the badge that it changes are on the screen together", async () => {
  await open({ viewport: { width: 360, height: 640 } });
  const pressed = await button("Stock", "Age 1 h").boundingBox();
  const badge = await card("Stock").locator(".fk-badge").boundingBox();
  expect(Math.abs(pressed.y - badge.y) + pressed.height).toBeLessThan(640);
});

test("a workspace with a dead sync is stale, though the others keep the table new", async () => {
  await open({}, "birch");
  await expectBadges("stale stale stale fresh fresh fresh");
  await expectBanner(/Orders.*7 hours ago[^]*connection has expired/);
  expect(await columnsOf("Orders")).toMatch(/^f+pn{7,8}$/);
  await expectAlert(/Orders[^]*birch/);

  await press("Orders", "Resume");
  await expectBadges(ALL_FRESH);
  // In an hour's first seconds, it has no rows yet.
  expect(await columnsOf("Orders")).toMatch(/^f+p[pn]?$/);
  await expect.poll(() => banner().isVisible(), PATIENCE).toBe(false);
});

test("a workspace before its first load is calm, and never fresh", async () => {
  await open({}, "copper");
  await expectBadges("first-load fresh fresh fresh fresh first-load");
  expect(await banner().isVisible()).toBe(false);
  expect(await card("Daily profit").innerText()).toContain("No data yet");

  await press("Daily profit", "Resume");
  await expectBadges(ALL_FRESH);
  expect(await headline("Daily profit")).toMatch(/\$\d/);
});

test("a stopped region is named, and the hours that lack it are drawn as partial", async () => {
  await open();
  await press("Orders", "Stop Europe");
  await expectBadges("stale stale stale fresh fresh fresh");
  await expectBanner(/Nothing has come from Europe for 3 hours/);
  expect(await columnsOf("Orders")).toMatch(/^f+p{4}[pn]?$/);
});

test("a load of 3 rows leaves the stock late, and is named as the cause", async () => {
  await open();
  await press("Stock", "Load 3 rows");
  await expectBadges("warning fresh fresh fresh warning fresh");
  await expectBanner(/Stock.*Too few records have arrived.*(minutes|hour) ago/);
  const { asOf, lastLoadedAt } = await sourceOf("inventory");
  // The three rows did land.
  expect(Date.parse(lastLoadedAt) - Date.parse(asOf)).toBeGreaterThanOrEqual(3_600_000);
});

test("a mart that is rebuilt on time from a dead stream is stale, and names it", async () => {
  await open();
  await press("Orders", "Age 1 h");
  await expectBadges("stale stale stale fresh fresh fresh");
  await expectBanner(/Best sellers.*Built from Orders, which was late\./);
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
      orders: document.querySelector("[aria-label=Orders] .fk-tile").dataset.status,
      profit: document.querySelector("[aria-label='Daily profit'] .fk-tile").dataset.status,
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
    Birch: "stale stale stale fresh fresh fresh",
    Copper: "first-load fresh fresh fresh fresh first-load",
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
  expect(showing(({ orders }) => orders === "fresh")).toEqual(["Aurora", "Copper"]);
  expect(showing(({ profit }) => profit === "fresh")).toEqual(["Aurora", "Birch"]);
});

test("a second window follows rows that are deleted and loaded again, and so do its controls", async () => {
  const first = await open();
  await open();
  const whole = await headline("Daily profit");
  const expectSameProfit = async () => {
    const read = async () =>
      (await headline("Daily profit")) === (await headline("Daily profit", first));
    await expect.poll(read, PATIENCE).toBe(true);
  };

  await press("Daily profit", "Age 24 h", first);
  await expect.poll(() => columnsOf("Daily profit"), PATIENCE).toMatch(/^f+n$/);
  expect(await headline("Daily profit")).not.toBe(whole);
  await expectSameProfit();
  await button("Daily profit", "Resume").waitFor();

  await press("Daily profit", "Resume", first);
  await expect.poll(() => columnsOf("Daily profit"), PATIENCE).toMatch(/^f+$/);
  await expectBadges(ALL_FRESH);
  const { data: chart } = await get("charts/finance");
  expect(await headline("Daily profit")).toContain(chart.at(-1).values[0].toLocaleString("en-US"));
  await expectSameProfit();
  await button("Daily profit", "Stop").waitFor();
});

test("a notice shows over fresh data, for its workspace alone, until it is ended", async () => {
  await open();
  await press("Orders", "Post notice");
  await expectBanner(/About this data[^]*payment provider/);
  await expectBadges(ALL_FRESH);
  expect(await (await fetch(`${demo.url}/?workspace=copper`)).text()).not.toContain("provider");
  await press("Orders", "End notice");
  await banner().waitFor({ state: "hidden" });
});

test("presses made offline fail then, and do not fire later", async () => {
  excused = /ERR_INTERNET_DISCONNECTED|Failed to fetch/;
  await open();
  await page.context().setOffline(true);
  await press("Daily profit", "Age 24 h");
  await press("Stock", "Age 1 h");
  await page.getByRole("alert").getByText("That did not work").nth(1).waitFor();

  const sent = [];
  page.on("request", (request) => request.method() === "POST" && sent.push(request.postDataJSON()));
  await page.context().setOffline(false);
  await press("Orders", "Stop");
  await button("Orders", "Resume").waitFor();
  expect(sent).toEqual([{ action: "stop orders" }]);
});

test("nothing is fresh while the database is away, and all recovers when it is back", async () => {
  // A chart's request can be on its way at the moment when the database goes.
  excused = /(status of|answered) 503/;
  await open();
  await press("Demo", "Take the database away");
  await expectBadges("unknown unknown unknown unknown unknown unknown");
  await expectBanner(/could not be reached/);
  expect(await (await fetch(demo.url)).text()).toContain("Data freshness is unknown");

  await card("Stock").locator(".fk-badge").click();
  expect(await page.getByRole("dialog").innerText()).toContain("could not be reached");
  await page.keyboard.press("Escape");

  await page.reload();
  await card("Orders").getByText("This chart could not be loaded.").waitFor();
  await expectBadges("unknown unknown unknown unknown unknown unknown");
  expect(await page.locator("main").innerText()).not.toContain("Loading…");

  await press("Demo", "Bring the database back");
  await expectBadges(ALL_FRESH);
  expect(await headline("Orders")).toMatch(/\$\d/);
});

test("a chart is fetched again when its source advances, and only then", async () => {
  await act("stop inventory", "stop finance");
  await open();
  const fetched: string[] = [];
  page.on("request", (request) => fetched.push(new URL(request.url()).pathname));
  const before = await headline("Orders");
  await page.waitForRequest(/charts\/orders/);
  await expect.poll(() => headline("Orders"), PATIENCE).not.toBe(before);
  await page.waitForRequest(/charts\/orders/);
  expect(fetched.filter((path) => /finance|refunds/.test(path))).toEqual([]);
  // Postgres counts writes late, so the load before the stop may still change the revision once.
  expect(fetched.filter((path) => /inventory/.test(path)).length).toBeLessThan(2);
});

test("the server's HTML has the banner and the charts before any script runs", async () => {
  await open({ javaScriptEnabled: false }, "birch");
  expect(await banner().innerText()).toMatch(/Orders.*7 hours ago/);
  expect(await card("Stock").innerText()).toMatch(/House blend\s+\d,\d{3}/);
  expect(await columnsOf("Orders")).toMatch(/^f+pn+$/);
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
