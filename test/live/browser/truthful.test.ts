import { expect, test } from "vitest";
import { fakeSnapshot } from "../../../packages/core/testing.js";
import { eventually, HOUR, sendJson, withSite } from "./site.js";

const open = withSite();

/** A source whose newest record stays where it is. */
function source(ageMs = 0) {
  const asOf = new Date(Date.now() - ageMs).toISOString();
  const snapshot = (now = Date.now()) => fakeSnapshot({ orders: { asOf } }, { now });
  return { snapshot, answer: (response) => sendJson(response, snapshot()) };
}

test.each([-9, 9])(
  "a viewer's clock that is %i hours off gives the server's verdict",
  async (hours) => {
    const { snapshot, answer } = source(2.5 * HOUR);
    const { site, text } = await open({
      props: { snapshot: snapshot(), endpoint: "/api" },
      answer,
      viewerTime: Date.now() + hours * HOUR,
    });
    await eventually(() => site.polls.length).toBeGreaterThan(0);
    await eventually(text).toBe("Late · Updated 2 hours ago");
  },
);

test("a laptop that slept offline wakes up stale, and setting its clock back changes nothing", async () => {
  const { page, text } = await open({
    props: { snapshot: source().snapshot() },
    viewerTime: Date.now(),
  });
  await page.clock.setSystemTime(Date.now() + 9.5 * HOUR);
  await page.clock.runFor(15_000);
  await eventually(text).toBe("Stale · Updated 9 hours ago");
  await page.clock.setSystemTime(Date.now());
  await page.clock.fastForward(HOUR);
  await eventually(text).toBe("Stale · Updated 10 hours ago");
});

test("hours-old HTML hydrates in another zone and language without a warning", async () => {
  const now = Date.parse("2026-06-15T12:00:00Z");
  const snapshot = fakeSnapshot(
    { orders: "fresh", mart: { age: "27h", sla: "26h", dueAt: "2026-06-15T06:00:00Z" } },
    { now },
  );
  const { page, banner } = await open({
    props: { snapshot, asOf: "2026-06-15 11:30:00" },
    context: { timezoneId: "America/Los_Angeles", locale: "de-DE" },
    viewerTime: now + 5 * HOUR,
  });
  await eventually(() => banner.getByRole("listitem").allTextContents()).toEqual([
    "orders Updated 5 hours ago · limit 2 hours",
    "mart The load due at 14 Jun 2026, 23:00 GMT-7 has not arrived. Updated 32 hours ago",
  ]);
  expect(await page.locator("#lone").textContent()).toBe("Stale · Updated 5 hours ago");
});

test("hours-old HTML of a source that has moved on offers a reload that works", async () => {
  const pages = [fakeSnapshot("fresh", { now: Date.now() - 5 * HOUR })];
  const { snapshot, answer } = source();
  const { banner, text, status } = await open({
    props: () => ({ snapshot: pages[0] ?? snapshot(), endpoint: "/api" }),
    answer,
  });
  await eventually(text).toBe("Stale · Updated 5 hours ago · Newer data available");
  pages.pop();
  await banner.getByRole("button", { name: "Reload" }).click();
  await eventually(status).toBe("fresh");
});

test.each([
  ["a 500", (response) => response.writeHead(500).end()],
  ["a hung request", () => {}],
  ["a body that never ends", (response) => response.write("{")],
  ["a login page", (response) => response.end("<html>Sign in</html>")],
  ["JSON of the wrong shape", (response) => sendJson(response, { sources: "all" })],
])("%s is unknown, and recovery needs no help", async (_, fault) => {
  const { snapshot, answer } = source();
  const { site, status, banner } = await open({
    props: { snapshot: snapshot(), endpoint: "/api", pollInterval: "1s" },
    answer,
  });
  site.answer = fault;
  await eventually(status).toBe("unknown");
  expect(await banner.textContent()).toContain("The server could not be reached.");
  site.answer = answer;
  await eventually(status).toBe("fresh");
});

test("going offline is unknown, and coming back is fresh", async () => {
  const { snapshot, answer } = source();
  const { page, status } = await open({
    props: { snapshot: snapshot(), endpoint: "/api", pollInterval: "1s" },
    answer,
  });
  await page.context().setOffline(true);
  await eventually(status).toBe("unknown");
  await page.context().setOffline(false);
  await eventually(status).toBe("fresh");
});

test("status changes on its deadline with no poll, and is announced", async () => {
  const now = Date.now();
  const { page, status } = await open({
    props: { snapshot: source(1.9 * HOUR).snapshot() },
    viewerTime: now,
  });
  expect(await status()).toBe("fresh");
  await page.clock.runFor(0.1 * HOUR + 1000);
  await eventually(() => page.locator("[aria-live=polite]").textContent()).toBe(
    "orders: Late · Updated 2 hours ago",
  );
});

test.each([
  [undefined, "user=1"],
  ["omit", undefined],
])("sends headers, with credentials %s", async (credentials, cookie) => {
  const { site } = await open({
    props: { endpoint: "/api", dashboard: "sales", headers: { "x-tenant": "a" }, credentials },
    answer: source().answer,
  });
  await eventually(() => site.polls.length).toBeGreaterThan(0);
  const { url, headers } = site.polls[0];
  expect([url, headers["x-tenant"], headers.cookie]).toEqual(["/api?dashboard=sales", "a", cookie]);
});

test("a hidden tab does not poll, and is right when it comes back", async () => {
  const { answer } = source();
  const { site, page, browser } = await open({
    props: { endpoint: "/api", pollInterval: "500ms" },
    answer,
  });
  const url = `${page.url()}#report`;
  await page.close();
  // Playwright keeps the pages that it drives visible, so these tabs are the browser's own.
  const tabs = await browser.newBrowserCDPSession();
  const dashboard = await tabs.send("Target.createTarget", { url });
  await eventually(() => site.reports.at(-1)).toBe("visible,fresh");

  const cover = await tabs.send("Target.createTarget", { url: "about:blank" });
  await eventually(() => site.reports.at(-1)).toMatch(/^hidden/);
  const [polls, reports] = [site.polls.length, site.reports.length];
  site.answer = source(9 * HOUR).answer;
  // A hidden tab reports once a second at most.
  await eventually(() => site.reports.length).toBeGreaterThan(reports + 3);
  expect(site.polls).toHaveLength(polls);

  await tabs.send("Target.activateTarget", dashboard);
  await eventually(() => site.reports.at(-1)).toBe("visible,stale");
  for (const tab of [cover, dashboard]) await tabs.send("Target.closeTarget", tab);
});
