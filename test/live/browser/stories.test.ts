import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import axe from "axe-core";
import express from "express";
import { afterAll, beforeAll, expect, test } from "vitest";
import { launchChromium } from "../support/chromium.js";

const directory = mkdtempSync(join(tmpdir(), "stories-"));
let browser, server, page;

beforeAll(async () => {
  execFileSync("npm", ["run", "build:storybook", "--", "--output-dir", directory], {
    env: { ...process.env, NODE_ENV: "production" },
    stdio: "pipe",
  });
  server = express().use(express.static(directory)).listen(0, "127.0.0.1");
  await once(server, "listening");
  browser = await launchChromium();
  page = await browser.newPage();
});

afterAll(async () => {
  await browser?.close();
  server?.close();
  rmSync(directory, { recursive: true, force: true });
});

async function visit(id, theme = "light", viewMode = "story") {
  const globals = `theme:${theme};a11y.manual:!true`;
  await page.goto(
    `http://127.0.0.1:${server.address().port}/iframe.html?id=${id}&viewMode=${viewMode}&globals=${globals}`,
  );
  await page.waitForSelector(`.${theme} :is(.fk-badge, .fk-banner)`, { state: "attached" });
}

test.each(["light", "dark"])(
  "axe finds nothing in any story, in the %s theme",
  { timeout: 600_000 },
  async (theme) => {
    const { entries } = JSON.parse(readFileSync(join(directory, "index.json"), "utf8"));
    const stories = Object.values(entries).filter(({ type }) => type === "story");
    expect(stories.length).toBeGreaterThan(20);

    const findings = [];
    for (const { id, tags } of stories) {
      await visit(id, theme);
      if (tags.includes("play-fn")) await page.getByRole("dialog").waitFor();
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate(() => window.axe.run("#storybook-root"));
      findings.push(
        ...violations.map((found) => `${id}: ${found.id}: ${found.nodes[0].failureSummary}`),
      );
    }
    expect(findings).toEqual([]);
  },
);

test("the time scrubber ages a dashboard through every state", async () => {
  await visit("freshnessprovider--time-scrubber");
  for (const [minutes, status] of [
    [0, "fresh"],
    [100, "warning"],
    [160, "unknown"],
    [300, "stale"],
    [5, "fresh"],
  ]) {
    await page.getByRole("slider").fill(String(minutes));
    await expect
      .poll(() => page.locator(".fk-banner").getAttribute("data-status"), { timeout: 20_000 })
      .toBe(status);
  }
});

test.each([
  ["german", "vor 7 Stunden"],
  ["japanese", "7 時間前"],
  ["arabic", "قبل ٧ ساعات"],
])("the %s story has no English left in its badge or details", async (language, age) => {
  await visit(`freshnessprovider--${language}`);
  await page.locator(".fk-badge").first().click();
  const text = await page.locator("#storybook-root").innerText();
  expect(text).toContain(age);
  expect(text).not.toMatch(/Updated|ago|limit|owner|Checked|unknown|recorded|Dismiss/);
});

test.each([
  ["freshnessprovider", "The URL of the snapshot route"],
  ["freshnessbadge", "for a badge that stands alone"],
  ["stalebanner", "until things get worse"],
])("the docs page of %s describes its props", async (component, words) => {
  await visit(`${component}--docs`, "light", "docs");
  await expect
    .poll(() => page.locator(".docblock-argstable").first().innerText(), { timeout: 20_000 })
    .toContain(words);
});
