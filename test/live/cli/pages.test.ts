import axe from "axe-core";
import type { Browser, BrowserContextOptions } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { ago, eventually } from "../../cli/support.js";
import { launchChromium } from "../support/chromium.js";
import { build, installed } from "./installed.js";

const TOKEN = "read-0123456789abcdef";
const LABEL = "<img src=x onerror=alert(1)>";

let browser: Browser;
beforeAll(async () => {
  build();
  browser = await launchChromium();
});
afterAll(() => browser.close());

async function serveShop(more = "") {
  const { sql, serve } = installed(
    `database: sqlite:app.db
cacheTtl: 0s
sources:
  orders: { sla: 2h, column: at, owner: data-eng }
  old: { sla: 2h, column: at, label: "${LABEL}" }
${more}
dashboards: { sales: [orders], ops: { orders: 5m } }
serve: { readToken: ${TOKEN} }`,
    ["libsql"],
  );
  sql(
    `CREATE TABLE orders AS SELECT '${ago(1)}' AS at; CREATE TABLE old AS SELECT '${ago(9)}' AS at`,
  );
  return { sql, ...(await serve()) };
}

async function openPage(options: BrowserContextOptions = {}) {
  const page = await browser.newPage(options);
  onTestFinished(() => page.close());
  await page.clock.install();
  const hosts = new Set<string>();
  const errors: string[] = [];
  page.on("request", (request) => hosts.add(new URL(request.url()).hostname));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on(
    "console",
    (message) => /Content Security/.test(message.text()) && errors.push(message.text()),
  );
  /** Lets polls pass until the badge has this status. */
  const turns = (badge, status: string) =>
    eventually(async () => {
      await page.clock.fastForward(15_000);
      await page.waitForTimeout(300);
      expect(await badge.getAttribute("data-status")).toBe(status);
    });
  return { page, hosts, errors, turns };
}

test("the status page asks for the token, stays live, and turns unknown without its server", async () => {
  const { url, sql, stop } = await serveShop();
  const { page, hosts, errors, turns } = await openPage();
  await page.goto(url);
  for (const token of ["wrong", TOKEN]) {
    await page.getByLabel("Read token").fill(token);
    await page.getByRole("button", { name: "Open" }).click();
    await page.getByText(token === TOKEN ? "age over time" : "not the read token").waitFor();
  }
  await page.reload();
  const card = (name) => page.getByRole("listitem").filter({ hasText: name }).getByRole("button");
  await turns(card("sales"), "fresh");
  await turns(card("ops"), "stale");
  await page.locator(".plot .unobserved").waitFor();
  await page.getByRole("row").filter({ hasText: LABEL }).filter({ hasText: "Open" }).waitFor();

  sql(`UPDATE orders SET at = '${ago(0)}'`);
  await turns(card("ops"), "fresh");
  await stop();
  await turns(card("sales"), "unknown");
  expect({ hosts: [...hosts], errors }).toEqual({ hosts: ["127.0.0.1"], errors: [] });
});

test.each(["light", "dark"] as const)(
  "axe finds nothing in the %s status page",
  async (colorScheme) => {
    const { url } = await serveShop();
    const { page } = await openPage({ colorScheme, bypassCSP: true });
    for (const hash of ["", "#dashboard=ops"]) {
      await page.goto(`${url}/?token=${TOKEN}${hash}`);
      await page.locator(".plot").waitFor();
      expect(page.url()).not.toContain(TOKEN);
      await page.addScriptTag({ content: axe.source });
      expect(
        await page.evaluate(
          "axe.run().then(({ violations }) => violations.map(({ id, nodes }) => [id, nodes[0].html]))",
        ),
      ).toEqual([]);
    }
  },
);

test("an iframe and an image tag use the read token from another page", async () => {
  const { url, sql } = await serveShop();
  const { page, errors, turns } = await openPage();
  await page.goto(`${url.replace("127.0.0.1", "localhost")}/healthz`);
  await page.setContent(`<img src="${url}/sources/old/badge.svg?token=${TOKEN}">
    <iframe src="${url}/dashboards/sales/embed?token=${TOKEN}"></iframe>`);
  expect(await page.locator("img").evaluate((image: HTMLImageElement) => image.naturalHeight)).toBe(
    22,
  );
  const badge = page.frameLocator("iframe").getByRole("button");
  await turns(badge, "fresh");
  sql(`UPDATE orders SET at = '${ago(9)}'`);
  await turns(badge, "stale");
  expect(errors).toEqual([]);
});

test("5,000 sources are paged and searched", async () => {
  const many = Array.from(
    { length: 4998 },
    (_, at) => `  t${at}: { sla: 2h, table: orders, column: at, cacheTtl: 1h }`,
  );
  const { url } = await serveShop(many.join("\n"));
  await eventually(async () => {
    const body = await (await fetch(`${url}/api/freshness?token=${TOKEN}`)).text();
    expect(body.includes("checking")).toBe(false);
  });
  const { page } = await openPage();
  await page.goto(`${url}/?token=${TOKEN}`);
  await page.getByText("1–25 of 5,000").waitFor();
  expect(await page.locator("*").count()).toBeLessThan(1000);
  await page.getByRole("searchbox").fill("t4321");
  await page.getByRole("link", { name: "t4321" }).click();
  await page.getByRole("heading", { name: "t4321 age over time" }).waitFor();
});
