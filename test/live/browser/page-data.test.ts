import { expect, test } from "vitest";
import { fakeSnapshot } from "../../../packages/core/testing.js";
import { eventually, HOUR, sendJson, withSite } from "./site.js";

const open = withSite();

const ago = (ms) => new Date(Date.now() - ms).toISOString();

/** A chart of a table whose rows and reading change together. With no `rows`, its query fails. */
async function openChart(first) {
  let table = first;
  const opened = await open({
    props: {
      snapshot: fakeSnapshot({ orders: table.orders }),
      endpoint: "/api",
      pollInterval: "1s",
      hasChart: true,
    },
    answer(response) {
      if (response.req.url !== "/api/chart")
        sendJson(response, fakeSnapshot({ orders: table.orders }));
      else if (table.rows) sendJson(response, table.rows);
      else response.writeHead(500).end();
    },
  });
  const chart = () => opened.page.locator("#chart").textContent();
  return { ...opened, chart, change: (next) => (table = next) };
}

test("a chart follows rows that are deleted and then loaded again", async () => {
  const whole = { rows: "all", orders: { asOf: ago(0) } };
  const { chart, status, change } = await openChart(whole);
  await eventually(chart).toBe("all");
  change({ rows: "some", orders: { asOf: ago(9 * HOUR) } });
  await eventually(chart).toBe("some");
  expect(await status()).toBe("stale");
  change(whole);
  await eventually(status).toBe("fresh");
  expect(await chart()).toBe("all");
});

test("a chart follows loads that leave the newest record where it was", async () => {
  const asOf = ago(HOUR);
  const { chart, change } = await openChart({ rows: "first", orders: { asOf } });
  await eventually(chart).toBe("first");
  const orders = { asOf, lastLoadedAt: ago(0), revision: "2" };
  change({ rows: "second", orders });
  await eventually(chart).toBe("second");
  change({ rows: "corrected", orders: { ...orders, revision: "3" } });
  await eventually(chart).toBe("corrected");
});

test("a badge speaks of a chart that failed to load, or to load again", async () => {
  const orders = { asOf: ago(1.01 * HOUR) };
  const { chart, status, text, change } = await openChart({ orders });
  await eventually(status).toBe("unknown");
  change({ rows: "first", orders });
  await eventually(chart).toBe("first");
  await eventually(status).toBe("fresh");
  change({ orders: { asOf: ago(0) } });
  await eventually(text).toMatch(/^Updated 6\d minutes ago · Newer data could not be loaded$/);
  expect(await status()).toBe("warning");
});

test("a hung endpoint is unknown although the reader keeps checking again", async () => {
  const { site, page, badge, status } = await open({
    props: { snapshot: fakeSnapshot(), endpoint: "/api", pollInterval: "2s" },
    answer: (response) => sendJson(response, fakeSnapshot()),
  });
  await badge.click();
  await page
    .getByRole("button", { name: "Check again" })
    .evaluate((button: HTMLElement) => void setInterval(() => button.click(), 200));
  site.answer = () => {};
  await eventually(status).toBe("unknown");
});

test("another account's headers hide the last verdict and are asked about at once", async () => {
  const props = (token) => ({ snapshot, endpoint: "/api", pollInterval: "1h", headers: { token } });
  const snapshot = fakeSnapshot();
  const held = [];
  const { page, status } = await open({
    props: props("a"),
    answer: (response) =>
      response.req.headers.token === "a" ? sendJson(response, fakeSnapshot()) : held.push(response),
  });
  expect(await status()).toBe("fresh");
  await page.evaluate((next) => window.setProps(next), props("b"));
  await eventually(() => held.length).toBeGreaterThan(0);
  expect(await status()).toBe("loading");
  for (const response of held) response.writeHead(403).end();
  await eventually(status).toBe("unknown");
});
