import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import axe from "axe-core";
import express from "express";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { launchChromium } from "../support/chromium.js";
import { eventually } from "./site.js";

const directory = mkdtempSync(join(tmpdir(), "stories-"));
let browser, server;

beforeAll(async () => {
  execFileSync("npm", ["run", "build:storybook", "--", "--output-dir", directory], {
    env: { ...process.env, NODE_ENV: "production" },
    stdio: "pipe",
  });
  server = express().use(express.static(directory)).listen(0, "127.0.0.1");
  await once(server, "listening");
  browser = await launchChromium();
});

afterAll(async () => {
  await browser?.close();
  server?.close();
  rmSync(directory, { recursive: true, force: true });
});

async function visit(id, { theme = "light", viewMode = "story", width = 1000 } = {}) {
  const page = await browser.newPage({ viewport: { width, height: 800 } });
  onTestFinished(() => page.close());
  const errors = [];
  page.on("pageerror", ({ message }) => errors.push(message));
  page.on("console", (message) => {
    // The browser itself logs that there is no favicon.
    if (message.type() === "error" && !message.text().startsWith("Failed to load resource")) {
      errors.push(message.text());
    }
  });
  const globals = `theme:${theme};a11y.manual:!true`;
  await page.goto(
    `http://127.0.0.1:${server.address().port}/iframe.html?id=${id}&viewMode=${viewMode}&globals=${globals}`,
  );
  await page.waitForSelector(`.app.${theme} [class^="fk-"]`, { state: "attached" });

  /** Does what Storybook's sidebar and controls do, and waits for the story and its play. */
  const emit = (event, payload) =>
    page.evaluate(
      ([name, { storyId, ...rest }]) =>
        new Promise((resolve) => {
          const channel = window.__STORYBOOK_ADDONS_CHANNEL__;
          channel.on("storyFinished", (done) => done.storyId === storyId && resolve(done.status));
          channel.emit(name, { storyId, ...rest });
        }),
      [event, payload],
    );
  const setArgs = (updatedArgs) => emit("updateStoryArgs", { storyId: id, updatedArgs });
  return { page, errors, emit, setArgs };
}

test.each([
  ["light", 1000],
  ["dark", 360],
])(
  "every story passes axe, fits and logs no error, in the %s theme at %i px",
  { timeout: 600_000 },
  async (theme, width) => {
    const { entries } = JSON.parse(readFileSync(join(directory, "index.json"), "utf8"));
    const stories = Object.values(entries).filter(({ type }) => type === "story");
    expect(stories.length).toBeGreaterThan(70);
    const { page, errors, emit } = await visit(stories.at(-1).id, { theme, width });
    await page.evaluate(axe.source);

    const findings = [];
    for (const { id } of stories) {
      const status = await emit("setCurrentStory", { storyId: id, viewMode: "story" });
      // Storybook can be done before React has drawn.
      await page.waitForSelector(`[data-story="${id}"] [class^="fk-"]`, { state: "attached" });
      const found = await page.evaluate(async (selector) => {
        const { violations } = await window.axe.run(selector, { resultTypes: ["violations"] });
        const { scrollWidth, clientWidth } = document.documentElement;
        return [
          ...violations.map(({ id: rule, nodes }) => `${rule}: ${nodes[0].failureSummary}`),
          ...(scrollWidth > clientWidth ? [`${scrollWidth} px wide`] : []),
        ];
      }, `#storybook-root .${theme}`);
      if (status !== "success") found.push(status);
      findings.push(...[...found, ...errors.splice(0)].map((finding) => `${id}: ${finding}`));
    }
    expect(findings).toEqual([]);
  },
);

test("the time scrubber ages a dashboard through every state, to the minute", async () => {
  const { page } = await visit("freshnessprovider--time-scrubber");
  for (const [minutes, status, orders] of [
    [89, "fresh", "89 minutes ago"],
    [90, "warning", "Late · 90 minutes old"],
    [150, "unknown", "Late · 2 hours old"],
    [239, "unknown", "Late · 3 hours old"],
    [240, "stale", "Stale · 4 hours old"],
    [5, "fresh", "5 minutes ago"],
  ]) {
    await page.getByRole("slider").fill(String(minutes));
    await eventually(() => page.locator(".card .fk-badge").first().textContent()).toBe(orders);
    expect(await page.locator(".fk-banner").getAttribute("data-status")).toBe(status);
  }
});

test.each([
  ["freshnessprovider--every-state", "locale", "de-", "de", "vor 7 Stunden"],
  ["freshnessprovider--exact-times", "timeZone", "Asia/T", "Asia/Tokyo", "GMT+9"],
  ["freshnessprovider--every-state", "pollInterval", "5x", "5s", "7 hours ago"],
  ["freshnessbadge--standalone", "sla", "2", "20m", "Late"],
])("%s outlives a half-typed %s, and says what is wrong", async (id, name, bad, good, words) => {
  const { page, errors, setArgs } = await visit(id);
  const badge = page.locator(".fk-badge").first();
  for (const value of ["", bad]) await setArgs({ [name]: value });
  await eventually(() => errors.at(-1)).toContain(`${name}: cannot use "${bad}"`);
  await badge.click();
  await page.getByRole("dialog").waitFor();
  await setArgs({ [name]: good });
  await eventually(() => badge.textContent()).toContain(words);
  expect(errors.filter((error) => !error.startsWith(`freshness-kit: ${name}`))).toEqual([]);
});

test("each workspace has its own verdict", async () => {
  const { page } = await visit("freshnessprovider--tenants");
  for (const [tenant, state] of [
    ["acme", "fresh"],
    ["initech", "first-load"],
    ["umbrella", "paused"],
    ["globex", "stale"],
  ]) {
    await page.getByLabel("Workspace").selectOption(tenant);
    await eventually(() => page.locator(".fk-banner").getAttribute("data-status")).toBe(state);
  }
});

test("a chart draws the last day with data as partial, and later days not at all", async () => {
  const { page, setArgs } = await visit("chart-coverage--stopped-load");
  const pointsOf = async (line) =>
    (
      await page.locator(`.${line} path`).evaluateAll((paths) => paths[0]?.getAttribute("d"))
    )?.match(/[ML]/g).length ?? 0;
  const points = async () => [await pointsOf("complete"), await pointsOf("so-far")];
  await eventually(points).toEqual([7, 8]);
  await setArgs({ ageHours: 0 });
  await eventually(points).toEqual([9, 10]);
  await setArgs({ ageHours: 48, isKnown: false });
  await eventually(points).toEqual([0, 8]);
});

test("the timeline's open incident is stale in every range, and gives the age under the pointer", async () => {
  const { page } = await visit("freshnesstimeline--open-incident");
  const text = () => page.locator(".fk-timeline").innerText();
  await page.getByRole("button", { name: "1 hour" }).click();
  await eventually(text).toContain("Stale for 1 hour");
  expect(await text()).toMatch(/Greatest age: 7 hours[^]*Open/);
  expect(await text()).not.toContain("Fresh for");
  await page.locator(".fk-plot").hover();
  await eventually(text).toMatch(/Age: 6 hours (29|30) minutes/);
});

test("a notice's link leads to a page", async () => {
  const { page } = await visit("stalebanner--notice-on-a-stale-source");
  await page.getByRole("link", { name: "More" }).click();
  await eventually(() => page.locator(".fk-timeline").count()).toBe(1);
});

test.each([
  ["german", "vor 7 Stunden"],
  ["japanese", "7 時間前"],
  ["arabic", "قبل ٧ ساعات"],
])("the %s story has no English left in any component", async (language, age) => {
  const { page } = await visit(`locales--${language}`);
  await page.locator(".fk-plot").waitFor();
  await page.locator(".fk-badge").first().click();
  const text = await page.locator("#storybook-root").innerText();
  expect(text).toContain(age);
  expect(text).not.toMatch(
    /Updated|Synced|Nothing|ago|limit|owner|Checked|unknown|recorded|Dismiss|fresh|Late|Stale|source|hours|Built/,
  );
});

test.each([
  ["freshnessprovider", "The URL of the snapshot route", "pollInterval", '"15s"'],
  ["freshnessbadge", "for a badge that stands alone", "sla", '"none"'],
  ["stalebanner", "until things get worse", "dismissible", "false"],
  ["freshnesstile", "readonly QueryKey[]", "queryKeys", "-"],
  ["locales", "The IANA zone of exact times", "locale", "-"],
  ["freshnesstable", "How many sources a page has", "pageSize", "25"],
  ["freshnesstimeline", "readonly Duration[]", "ranges", '["1h", "24h", "7d", "30d", "90d"]'],
])("the docs of %s give an example, types and defaults", async (id, words, prop, byDefault) => {
  const { page } = await visit(`${id}--docs`, { viewMode: "docs" });
  const table = page.locator("#storybook-docs .docblock-argstable");
  await eventually(() => table.innerText()).toContain(words);
  const rows = await table
    .locator("tbody tr")
    .evaluateAll((all) => all.map(({ cells }) => [...cells].map((cell) => cell.innerText.trim())));
  expect(rows.find(([name]) => name === prop)[2]).toBe(byDefault);
  expect(rows.filter(([, about]) => /^(union|unknown|signature)$/m.test(about))).toEqual([]);
  await eventually(() => page.locator("#storybook-docs pre").first().innerText()).toMatch(
    /^<[FS]/m,
  );
  expect(await page.locator("#storybook-docs").innerText()).not.toMatch(/@example|@default/);
});
