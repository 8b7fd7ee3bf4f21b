import type { BrowserContextOptions } from "playwright-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ago, eventually, HOUR } from "../../cli/support.js";
import { freePort } from "../support/free-port.js";
import { installed } from "./installed.js";
import { openPage, READ, withBrowser, WRITE } from "./pages.js";

withBrowser();

const AWAY = Array.from({ length: 9 }, (_, at) => `away${at}`);
const FOUR_DAYS = 96;

const config = (awayPort: number) => `
const table = (name, more) => ({ sla: "2h", table: name, column: "at", ...more });
const away = "postgres://reader@127.0.0.1:${awayPort}/warehouse";
export default {
  now: () => Date.now() - Number(process.env.EARLIER_MS ?? 0),
  database: "sqlite:app.db",
  sources: process.env.EARLIER_MS ? { mended: table("mended") } : {
    mended: table("mended"),
    events: table("events"),
    shops: table("shops", { by: "city" }),
    charges: table("charges", { tenantColumn: "org" }),
    ...Object.fromEntries(${JSON.stringify(AWAY)}.map((id) => [id, table(id, { database: away })])),
  },
  dashboards: process.env.EARLIER_MS ? {} : { live: { events: { warnAfter: "30m", staleAfter: "2h" } }, billing: ["mended", "charges"] },
  monitor: { tenants: ["acme", "globex"] },
  serve: { readToken: "${READ}", writeToken: "${WRITE}" },
};`;

let url: string;
const endings: (() => unknown)[] = [];

// Four days ago, serve was stopped when `mended` had been late for 10 hours. It is back now.
beforeAll(async () => {
  const { sql, write, serve } = installed("", ["libsql", "pg"], (end) => endings.push(end));
  write("shop.js", config(await freePort()));
  const cities = Array.from({ length: 30 }, (_, at) => `('city${at}', '${ago(at < 14 ? 9 : 0)}')`);
  sql(`CREATE TABLE mended AS SELECT '${ago(FOUR_DAYS + 12)}' AS at;
    CREATE TABLE events AS SELECT '${ago(49 / 60)}' AS at;
    CREATE TABLE shops (city TEXT, at TEXT); INSERT INTO shops VALUES ${cities.join()};
    CREATE TABLE charges (org TEXT, at TEXT);
    INSERT INTO charges VALUES ('acme', '${ago(1)}'), ('globex', '${ago(9)}')`);
  const incidentsOfMended = async () =>
    (await (await fetch(`${url}/history.json?source=mended&token=${READ}&from=2000-01-01`)).json())
      .incidents;

  const earlier = await serve({ EARLIER_MS: FOUR_DAYS * HOUR }, "--port 0 --config shop.js");
  url = earlier.url;
  await eventually(async () => expect(await incidentsOfMended()).toHaveLength(1));
  await earlier.stop();

  sql(`UPDATE mended SET at = '${ago(0)}'`);
  ({ url } = await serve({}, "--port 0 --config shop.js"));
  await eventually(async () => expect((await incidentsOfMended())[0].endedAt).not.toBeNull());
});

afterAll(() => endings.toReversed().forEach((end) => end()));

async function visit(query = "", options: BrowserContextOptions = {}) {
  const { page } = await openPage({ timezoneId: "Europe/London", ...options });
  page.setDefaultTimeout(15_000);
  await page.goto(`${url}/?token=${READ}&${query}`);
  await page.locator("main .fk-banner, main .card").first().waitFor();
  const row = (text: string) => page.getByRole("row").filter({ hasText: text });
  const button = (name: string) => page.getByRole("button", { name, exact: true });
  return { page, row, button, text: () => page.locator("main").innerText() };
}

test("a tenant's screen draws that tenant's history", async () => {
  const { page } = await visit("source=charges");
  await page.getByRole("table").getByRole("link", { name: "globex" }).click();
  await page.getByRole("list", { name: "Incidents" }).getByText("stale at worst").waitFor();
  await page.goBack();
  await page.getByRole("table").getByRole("link", { name: "acme" }).click();
  await page.getByText("No incidents in this time.").waitFor();
});

test("a source that is late under a dashboard's limit is not fresh, in the list and by itself", async () => {
  const { page, row, text } = await visit("show=not-fresh");
  expect(await row("events").innerText()).toMatch(/Late[^]*30 minutes\s+on live/);
  await row("events").getByRole("link", { name: "events" }).click();
  await page.getByRole("heading", { name: "Age over time under the limit of live" }).waitFor();
  expect(await text()).toMatch(/Late\s+Not fresh since/);
});

test("an incident lasts as long as it was seen to, and links to a chart that holds it", async () => {
  const { page } = await visit();
  const incident = page.locator(".fk-incident").filter({ hasText: "mended" });
  expect(await incident.locator("strong").innerText()).toMatch(/^\D+10 hours\b/);
  await incident.getByRole("link").click();
  await page.getByRole("button", { name: "7 days", pressed: true }).waitFor();
  await page.getByRole("list", { name: "Incidents" }).getByText("10 hours").waitFor();
});

test("a dashboard with a per-tenant source says why it has no snippets", async () => {
  const { page, text } = await visit("dashboard=billing");
  expect(await page.getByRole("button", { name: "Copy" }).count()).toBe(0);
  expect(await text()).toContain("charges is per tenant");
});

test("every late group can be found", async () => {
  const { page } = await visit("source=shops");
  expect(await page.locator(".parts .verdict[data-status=stale]").count()).toBe(14);
});

test("a link with an old token says so, and signs nobody out", async () => {
  const { page, button } = await visit();
  await page.goto(`${url}/?token=an-old-token`);
  await page.getByText("The token in this link is no longer valid").waitFor();
  await page.getByRole("table").waitFor();

  await button("Sign out").click();
  await page.getByLabel("Read token").waitFor();
  expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain(READ);
  await page.goto(`${url}/?token=an-old-token`);
  await page.getByLabel("Read token").waitFor();
  await page.getByText("The token in this link is no longer valid").waitFor();
});

test("with the server down, a filter does not look applied", async () => {
  const { page, row } = await visit();
  const filter = page.getByRole("button", { name: /^Fresh/ }).first();
  await page.context().setOffline(true);
  await filter.click();
  await page.getByRole("alert").getByText("The server cannot be reached").waitFor();
  expect([await filter.getAttribute("aria-pressed"), await row("shops").count()]).toEqual([
    "false",
    1,
  ]);
});

test("a mistyped tenant is offered the right one", async () => {
  const { text } = await visit("source=charges&tenant=globx");
  expect(await text()).toContain('did you mean "globex"?');
  expect(await text()).not.toContain("Load the table");
});

test("a database that is down is one row, which leads to its sources", async () => {
  const { page, row, text } = await visit();
  expect((await text()).match(/Fix:/g)).toHaveLength(1);
  expect(await row("9 sources").getByRole("link").allInnerTexts()).toEqual(AWAY);
  await page.getByRole("searchbox").fill("away3");
  await page.getByText("1 source", { exact: true }).waitFor();
});

test("what is open is listed once, worst first, with each row's limit and times with zones", async () => {
  const { page, row } = await visit();
  const statuses = await page
    .locator("tbody tr")
    .evaluateAll((rows) => rows.map((one) => one.dataset.status));
  expect(statuses).toEqual(["stale", "stale", "unknown", "warning", "fresh"]);
  expect(await page.locator(".fk-incident .fk-name").allInnerTexts()).toEqual(["mended"]);
  expect(await row("mended").locator("[data-label=Limit]").innerText()).toBe("2 hours");
  for (const part of [page.locator("header"), row("shops"), page.locator(".fk-incident")]) {
    expect(await part.innerText()).toMatch(/\d\d:\d\d (GMT|BST)/);
  }
});

test("the chart gives its limits as values", async () => {
  const { page } = await visit("source=shops");
  expect(await page.locator("figcaption").innerText()).toMatch(/Late above 2 hours/);
});

test("the notice form says what is wrong in a person's words", async () => {
  const { page, button } = await visit("source=events");
  await button("Write a notice").click();
  await page.getByLabel("What readers should know").fill("Back soon.");
  await page.getByLabel("Write token").fill(WRITE);
  for (const [label, value, words] of [
    [/^Link/, "wiki.example.com", "Start the link with https://"],
    [/^Until/, "2020-01-01T10:00", "The end has already passed"],
    [/^From/, "2099-01-01T10:00", "Planned work needs an end"],
  ] as const) {
    await page.getByLabel(label).fill(value);
    await button("Publish").click();
    await page.getByRole("alert").getByText(words).waitFor();
    await page.getByLabel(label).fill("");
  }
});
