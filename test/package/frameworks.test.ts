import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Browser } from "playwright-core";
import { afterAll, beforeAll, describe, expect, inject, test } from "vitest";
import { launchChromium } from "../live/support/chromium.js";
import { startPostgres, type PostgresServer } from "../live/support/postgres.js";
import { npmStart, watchConsole, type WebApp } from "../live/support/web-app.js";
import { createProject, filesIn, install, run } from "./support/project.js";

const EXAMPLES = [
  { name: "nextjs", browserCode: ".next/static", isServerRendered: true },
  { name: "react-router", browserCode: "build/client", isServerRendered: true },
  { name: "express-vite", browserCode: "dist", isServerRendered: false },
];

/** Strings that survive minifying: of our server, our engine, the driver and the app's config. */
const SERVER_CODE = ["freshness_log", "statement_timeout", "SCRAM-SHA-256", "DATABASE_URL"];
const PATIENCE = { timeout: 90_000, interval: 500 };

const textOf = (...folders: string[]) =>
  folders
    .flatMap(filesIn)
    .map((path) => readFileSync(path, "utf8"))
    .join("\n");

let postgres: PostgresServer;
let browser: Browser;

beforeAll(async () => {
  postgres = await startPostgres();
  browser = await launchChromium();
});

afterAll(async () => {
  await browser?.close();
  await postgres?.stop();
});

describe.each(EXAMPLES)("examples/$name", ({ name, browserCode, isServerRendered }) => {
  const source = join("examples", name);
  let project: string;
  let app: WebApp;

  beforeAll(async () => {
    project = createProject(source);
    await run(project, "npm", "pkg", "set", `dependencies.freshness-kit=file:${inject("tarball")}`);
    await install(project);
    // Each example's build also type-checks it. None may need the database.
    await run(project, "npm", "run", "build");
    await postgres.sql(
      `DROP TABLE IF EXISTS orders; ${readFileSync("examples/orders.sql", "utf8")}`,
    );
    app = await npmStart(project, { NODE_ENV: "production", DATABASE_URL: postgres.url });
  });

  afterAll(() => app?.stop());

  test("no server code reaches the browser", () => {
    const served = textOf(join(project, browserCode));
    const onServer = textOf(
      join(project, "node_modules/freshness-kit/dist"),
      join(project, "node_modules/pg/lib"),
      source,
    );
    expect(served.includes("Freshness unknown")).toBe(true);
    expect(SERVER_CODE.filter((text) => onServer.includes(text))).toEqual(SERVER_CODE);
    expect(SERVER_CODE.filter((text) => served.includes(text))).toEqual([]);
  });

  if (isServerRendered) {
    test("the banner shows without JavaScript", async () => {
      const page = await browser.newPage({ javaScriptEnabled: false });
      await page.goto(app.url);
      expect(await page.locator(".fk-banner[data-status=stale]").innerText()).toContain("Orders");
      expect(await page.locator(".fk-badge").innerText()).toContain("5 hours ago");
      expect(await page.content()).not.toContain(postgres.password);
      await page.close();
    });
  }

  test("a new row turns a stale page fresh and brings its data, with no reload", async () => {
    const routes = {
      "/": "/api/freshness",
      ...(!isServerRendered && { "/graphql.html": "/graphql" }),
    };
    const tabs = [];
    for (const [path, polled] of Object.entries(routes)) {
      const page = await browser.newPage({ timezoneId: "Asia/Tokyo" });
      const complaints = watchConsole(page);
      const poll = page.waitForResponse((response) => new URL(response.url()).pathname === polled);
      await page.goto(app.url + path);
      expect((await poll).status()).toBe(200);
      await page.getByText("3 orders").waitFor();
      const banner = page.locator(".fk-banner[data-status=stale]");
      expect(await banner.innerText()).toMatch(/Orders.*5 hours ago.*data-eng/);
      // The stylesheet made it into the build.
      expect(await banner.evaluate((element) => getComputedStyle(element).display)).toBe("flex");
      page.on("load", () => complaints.push("the page was loaded again"));
      tabs.push({ page, complaints });
    }

    await postgres.sql("INSERT INTO orders DEFAULT VALUES");

    for (const { page, complaints } of tabs) {
      // Coming back to a tab polls at once, which spares the wait for the next interval.
      const look = async () => {
        await page.evaluate(() =>
          document.dispatchEvent(new Event("visibilitychange", { bubbles: true })),
        );
        return page.locator("body").innerText();
      };
      await expect.poll(look, PATIENCE).toContain("4 orders");
      await page.locator(".fk-badge[data-status=fresh]").waitFor();
      expect(await page.locator(".fk-banner").isVisible()).toBe(false);
      expect(complaints).toEqual([]);
      await page.close();
    }
  });
});
