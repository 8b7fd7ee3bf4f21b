import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Browser, Page, Route } from "playwright-core";
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { launchChromium } from "../live/support/chromium.js";
import { startPostgres, type PostgresServer } from "../live/support/postgres.js";
import { npmStart, watchConsole, type WebApp } from "../live/support/web-app.js";
import { createProject, filesIn, install, run } from "./support/project.js";

const NEXT = {
  name: "nextjs",
  browserCode: ".next/static",
};

const EXAMPLES = [
  { ...NEXT, title: "Next.js with cacheComponents" },
  { ...NEXT, title: "Next.js without cacheComponents", overlay: "without-cache-components" },
  {
    name: "react-router",
    title: "React Router",
    browserCode: "build/client",
    polledBy: { "/": "/api/freshness" },
  },
  {
    name: "express-vite",
    title: "Express and Vite",
    browserCode: "dist",
    polledBy: { "/": "/api/freshness", "/graphql.html": "/graphql" },
  },
];

/** Strings that survive minifying: of our server, our engine, the driver and the app's config. */
const SERVER_CODE = ["freshness_log", "statement_timeout", "SCRAM-SHA-256", "DATABASE_URL"];
const PATIENCE = { timeout: 90_000, interval: 500 };

const textOf = (...folders: string[]) =>
  folders
    .flatMap(filesIn)
    .map((path) => readFileSync(path, "utf8"))
    .join("\n");

/** Ours, or the app's own element. */
const firstBadge = (page: Page) => page.locator("[data-status][aria-expanded]").first();

const statusesOn = (page: Page) =>
  page.locator(".fk-tile").evaluateAll((tiles) => tiles.map((tile) => tile.dataset.status));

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

/** By example, so that two builds of one need one install. */
const projects = new Map<string, string>();

async function installed(source: string) {
  const project = createProject(source);
  await run(project, "npm", "pkg", "set", `dependencies.freshness-kit=file:${inject("tarball")}`);
  await install(project);
  return project;
}

describe.each(EXAMPLES)("$title", ({ name, browserCode, polledBy, overlay }) => {
  const source = join("examples", name);
  let project: string;
  let app: WebApp;

  beforeAll(async () => {
    project = projects.get(name) ?? (await installed(source));
    projects.set(name, project);
    if (overlay) cpSync(join(source, overlay), project, { recursive: true });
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

  if (name === "nextjs") {
    const get = async (path: string) => (await fetch(app.url + path)).text();

    test("no verdict is prerendered, and each request gets one in its HTML", async () => {
      const built = filesIn(join(project, ".next/server/app"))
        .filter((path) => /\.(html|rsc|body)$/.test(path))
        .map((path) => readFileSync(path, "utf8"));
      expect(built.some((text) => text.includes("Loading…"))).toBe(!overlay);
      expect(built.filter((text) => /fk-badge|measuredAt/.test(text))).toEqual([]);

      const html = await get("/");
      expect(html).toMatch(/fk-banner[^>]*data-status="stale".*Orders.*5 hours ago/);
      expect(html).not.toContain(postgres.password);
      for (const path of ["/", "/api/freshness"]) {
        const clock = async () => /"now\\?":\\?"([^"\\]+)/.exec(await get(path))?.[1];
        expect(await clock()).not.toBe(await clock());
      }
      expect(await get("/api/freshness/v1/datasets/orders")).toContain('"stale"');
    });

    test("a count from the cache stays old after a refresh, and turns fresh as the new one is drawn", async () => {
      const page = await browser.newPage();
      onTestFinished(() => page.close());
      const complaints = watchConsole(page);
      const firstPoll = page.waitForResponse(/api\/freshness/);
      await page.goto(`${app.url}/orders`);
      await firstPoll;
      page.on("load", () => complaints.push("the page was loaded again"));
      const seen = await page.evaluateHandle(() => {
        const states = new Set();
        const tile = document.querySelector<HTMLElement>(".fk-tile");
        const look = () =>
          states.add(`${tile.querySelector("p").innerText} ${tile.dataset.status}`);
        new MutationObserver(look).observe(tile, {
          subtree: true,
          attributes: true,
          characterData: true,
        });
        look();
        return states;
      });

      await postgres.sql("INSERT INTO orders DEFAULT VALUES");
      await firstBadge(page).click();
      async function checkAgain() {
        const refreshed = page.waitForResponse(/_rsc=/);
        await page.getByRole("button", { name: "Check again" }).click();
        await refreshed;
        return page.locator(".fk-tile").innerText();
      }
      await expect.poll(checkAgain, PATIENCE).toMatch(/^3 orders.*Newer data/s);
      await expect.poll(checkAgain, { ...PATIENCE, interval: 2000 }).toMatch(/^4 orders/);

      expect(await seen.evaluate((states) => [...states])).toEqual([
        "3 orders stale",
        "4 orders fresh",
      ]);
      expect(await page.locator(".fk-banner").isVisible()).toBe(false);
      expect(complaints.filter((text) => !text.includes("no newer snapshot"))).toEqual([]);
    });
    return;
  }

  if (name === "react-router") {
    test("the banner shows without JavaScript", async () => {
      const page = await browser.newPage({ javaScriptEnabled: false });
      await page.goto(app.url);
      expect(await page.locator(".fk-banner[data-status=stale]").innerText()).toContain("Orders");
      expect(await page.locator(".fk-badge").innerText()).toContain("5 hours ago");
      expect(await page.content()).not.toContain(postgres.password);
      await page.close();
    });
  }

  test("a new row turns a stale page fresh once its data has come, with no reload", async () => {
    const tabs = [];
    for (const [path, polled] of Object.entries(polledBy)) {
      const page = await browser.newPage({ timezoneId: "Asia/Tokyo" });
      const complaints = watchConsole(page);
      const poll = page.waitForResponse((response) => new URL(response.url()).pathname === polled);
      await page.goto(app.url + path);
      expect((await poll).status()).toBe(200);
      await page.waitForLoadState("networkidle");
      await page.getByText("3 orders").first().waitFor();
      const banner = page.locator(".fk-banner[data-status=stale]");
      expect(await banner.innerText()).toMatch(/orders.*5 hours ago/i);
      // The stylesheet made it into the build.
      expect(await banner.evaluate((element) => getComputedStyle(element).display)).toBe("flex");
      page.on("load", () => complaints.push("the page was loaded again"));
      // The next request for data is held up, as by a slow query.
      const held: Route[] = [];
      await page.route(
        (url) => url.pathname !== polled,
        (route) => (held.length ? route.continue() : void held.push(route)),
      );
      tabs.push({ page, complaints, polled, held });
    }

    await postgres.sql("INSERT INTO orders DEFAULT VALUES");

    for (const { page, complaints, polled, held } of tabs) {
      // Coming back to a tab polls at once, which spares the wait for the next interval.
      const look = async () => {
        await page.evaluate(() =>
          document.dispatchEvent(new Event("visibilitychange", { bubbles: true })),
        );
        return page.locator("body").innerText();
      };
      const banner = page.locator(".fk-banner");
      await expect.poll(() => look().then(() => held.length), PATIENCE).toBe(1);
      await Promise.all([
        page.waitForResponse((response) => response.url().includes(polled)),
        look(),
      ]);
      expect(await banner.getAttribute("data-status")).toBe("stale");
      await held[0].continue();

      await expect.poll(look, PATIENCE).toContain("4 orders");
      await banner.waitFor({ state: "hidden" });
      expect(await look()).not.toContain("3 orders");
      expect(await firstBadge(page).getAttribute("data-status")).toBe("fresh");
      expect(complaints).toEqual([]);
      await page.close();
    }
  });

  if (name === "express-vite") {
    test.each(["/", "/graphql.html"])(
      "at %s, three charts follow their own workspace's rows",
      async (path) => {
        const page = await browser.newPage();
        onTestFinished(() => page.close());
        const complaints = watchConsole(page);
        await postgres.sql("DELETE FROM orders WHERE workspace = 'globex'");
        await postgres.sql(
          "INSERT INTO orders (workspace, updated_at) VALUES ('globex', now() - interval '9 hours')",
        );
        await page.goto(app.url + path);
        await page.getByLabel("Workspace").selectOption("globex");
        await firstBadge(page).click();
        const checkAgain = async () => {
          await page.getByRole("button", { name: "Check again" }).click();
          return statusesOn(page);
        };
        // Well before the server would have looked again by itself.
        const soon = { timeout: 10_000, interval: 500 };
        await expect.poll(checkAgain, soon).toEqual(["stale", "stale", "stale"]);
        expect(await firstBadge(page).getAttribute("class")).toMatch(/^inline-flex/);

        await postgres.sql("INSERT INTO orders (workspace) VALUES ('globex')");
        await expect.poll(checkAgain, soon).toEqual(["fresh", "fresh", "fresh"]);
        expect(await page.getByText("2 orders").count()).toBe(3);
        await page.keyboard.press("Escape");
        await page.getByLabel("Workspace").selectOption("acme");
        await expect.poll(() => page.getByText("4 orders").count()).toBe(3);
        expect(complaints).toEqual([]);
      },
    );

    test("a misspelt id does not compile", async () => {
      const wrong = 'import { useFreshness } from "freshness-kit";\nuseFreshness("ordrs");\n';
      writeFileSync(join(project, "src/wrong.ts"), wrong);
      await expect(run(project, "npx", "tsc")).rejects.toThrow(/wrong\.ts\(2.*"ordrs"/);
    });
  }
});
