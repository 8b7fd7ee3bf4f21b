import axe from "axe-core";
import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { ago, eventually } from "../../cli/support.js";
import { launchChromium } from "../support/chromium.js";
import { installed } from "./installed.js";

export const [READ, WRITE] = ["read-0123456789abcdef", "write-0123456789abcdef"];
export const LABEL = "<img src=x onerror=alert(1)>";

let browser: Browser;

export function withBrowser() {
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser.close());
}

export async function serveShop(sources = "", more = "") {
  const { sql, serve } = installed(
    `database: sqlite:app.db
cacheTtl: 0s
sources:
  orders: { sla: 2h, column: at, owner: data-eng }
  old: { sla: 2h, column: at, label: "${LABEL}" }
${sources}
dashboards: { sales: [orders], ops: { orders: 5m } }
serve: { readToken: "\${READ_TOKEN:-${READ}}", writeToken: ${WRITE} }
${more}`,
    ["libsql"],
  );
  sql(`CREATE TABLE orders AS SELECT '${ago(1)}' AS at; CREATE TABLE old AS SELECT '${ago(9)}' AS at;
    CREATE TABLE charges (org TEXT, at TEXT);
    INSERT INTO charges VALUES ('acme', '${ago(1)}'), ('globex', '${ago(9)}')`);
  const { url, stop } = await serve();
  const answer = async () => (await fetch(`${url}/api/freshness?token=${READ}`)).text();
  const settled = () =>
    expect.poll(async () => (await answer()).includes("checking"), { timeout: 90_000 }).toBe(false);
  async function restartWith(readToken: string) {
    await stop();
    await serve({ READ_TOKEN: readToken }, `--port ${new URL(url).port}`);
  }
  return { sql, url, stop, settled, restartWith };
}

export async function openPage(options: BrowserContextOptions = {}) {
  const page = await browser.newPage(options);
  onTestFinished(() => page.close());
  const hosts = new Set<string>();
  const errors: string[] = [];
  page.on("request", (request) => hosts.add(new URL(request.url()).hostname));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on(
    "console",
    (message) => /Content Security/.test(message.text()) && errors.push(message.text()),
  );
  /** Lets polls pass until something has this status. It needs `page.clock.install()`. */
  const turns = (element: Locator, status: string) =>
    eventually(async () => {
      await page.clock.fastForward(15_000);
      await page.waitForTimeout(300);
      expect(await element.getAttribute("data-status")).toBe(status);
    });
  return { page, hosts, errors, turns };
}

/** The page needs `bypassCSP`. */
export async function violationsOf(page: Page) {
  await page.addScriptTag({ content: axe.source });
  return page.evaluate(
    "axe.run().then(({ violations }) => violations.map(({ id, nodes }) => [id, nodes[0].html]))",
  );
}
