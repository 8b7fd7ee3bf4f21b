import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { fakeSnapshot } from "../../../packages/core/testing.js";
import { de } from "../../../packages/locales/index.js";
import { loadPaymentsHistory } from "../../../stories/histories.js";
import { snapshotOf, SOURCE_IDS } from "../../../stories/snapshots.js";
import { launchFirefox, launchWebKit } from "../support/other-browsers.js";
import { buildApp, eventually, HOUR, sendJson, serveApp } from "./site.js";

let app;
beforeAll(async () => {
  app = await buildApp();
});

const everything = async () => ({
  snapshot: snapshotOf(SOURCE_IDS),
  asOf: Date.now() - 5 * HOUR,
  history: await loadPaymentsHistory({
    source: "payments",
    from: new Date(Date.now() - 24 * HOUR).toISOString(),
  }),
});

describe.each([
  ["Firefox", launchFirefox],
  ["WebKit", launchWebKit],
])("%s", (_name, launch) => {
  let tab;
  beforeAll(async () => {
    tab = await launch();
  });
  afterAll(() => tab?.close());

  /** Every test also fails on a warning of React's or an uncaught error. */
  async function open(props, { width = 1000, answer } = {}) {
    const { url, stop } = await serveApp(app, { props, answer });
    onTestFinished(async () => {
      const complaints = await tab.run(() => window.complaints).finally(stop);
      expect(complaints).toEqual([]);
    });
    await tab.goto(url, width);
    await eventually(() => tab.run(() => [document.body.className, innerWidth])).toEqual([
      "hydrated",
      width,
    ]);
  }

  const text = (selector) => tab.run((one) => document.querySelector(one)?.textContent, selector);
  const isOpen = () => tab.run(() => Boolean(document.querySelector(".fk-details:popover-open")));
  const inDom = () => tab.run(() => document.querySelectorAll(".fk-details").length);
  const focused = () =>
    tab.run(
      () =>
        document.activeElement.id ||
        document.activeElement.role ||
        document.activeElement.textContent,
    );
  const style = (...args) =>
    tab.run(
      ([one, name, pseudo]) =>
        getComputedStyle(document.querySelector(one), pseudo).getPropertyValue(name),
      args,
    );
  const boxOf = (selector) =>
    tab.run((one) => {
      const { left, right, top, bottom } = document.querySelector(one).getBoundingClientRect();
      return { left, right, top, bottom };
    }, selector);
  async function click(selector) {
    const { left, right, top, bottom } = await boxOf(selector);
    await tab.click(Math.round((left + right) / 2), Math.round((top + bottom) / 2));
  }

  test("hydrates every component, though the server's dates and words may differ", async () => {
    await open(await everything());
    expect(await text("#badge")).toMatch(/^Disputes: Stale · Syncs run/);
    expect(await text("#lone")).toBe("Stale · Updated 5 hours ago");
    expect(await text(".fk-pager")).toBe(`${SOURCE_IDS.length} sources`);
    expect(await text("figcaption")).toContain("Stale for 4 hours");
  });

  test("turns late by the clock, with no server to ask", async () => {
    await open({ snapshot: fakeSnapshot("fresh") });
    const seen = await tab.run(
      (snapshot) =>
        new Promise((resolve) => {
          const badge = document.querySelector("#badge");
          const warnAtMs = Date.now() + 1500;
          snapshot.sources[0].warnAt = new Date(warnAtMs).toISOString();
          new MutationObserver(() =>
            resolve([badge.dataset.status, Date.now() - warnAtMs]),
          ).observe(badge, { attributeFilter: ["data-status"] });
          window.setProps({ snapshot });
        }),
      fakeSnapshot("fresh"),
    );
    expect(seen[0]).toBe("warning");
    // At its deadline, and not at the next tick of 15 s.
    expect(seen[1]).toBeGreaterThan(-50);
    expect(seen[1]).toBeLessThan(8000);
    expect(await text(".fk-banner")).toContain("Some data is late");
  });

  test("a click opens the details, and another, or one outside, closes them", async () => {
    await open({ snapshot: fakeSnapshot("fresh") });
    for (const close of [() => click("#badge"), () => tab.click(800, 400), () => click("#badge")]) {
      await click("#badge");
      await eventually(isOpen).toBe(true);
      await close();
      await eventually(inDom).toBe(0);
    }
  });

  test("the keyboard opens the details, checks again, and returns to the badge", async () => {
    let snapshot = fakeSnapshot("fresh");
    await open(
      { snapshot, endpoint: "/api", pollInterval: "1h" },
      { answer: (response) => sendJson(response, snapshot) },
    );
    await tab.run(() => document.querySelector("#corner").focus());
    await tab.press("Shift", "Tab");
    expect(await focused()).toBe("badge");
    expect(await style("#badge", "outline-width")).toBe("2px");
    await tab.press("Enter");
    await eventually(focused).toBe("dialog");
    snapshot = fakeSnapshot("unknown");
    await tab.press("Tab");
    expect(await focused()).toBe("Check again");
    await tab.press(" ");
    await eventually(() => text(".fk-details")).toContain("No load has been recorded");
    await tab.press("Escape");
    await eventually(inDom).toBe(0);
    expect(await focused()).toBe("badge");
  });

  test("tabbing out of the details closes them", async () => {
    await open({ snapshot: fakeSnapshot("fresh") });
    await click("#badge");
    await eventually(focused).toBe("dialog");
    await tab.press("Tab");
    await eventually(inDom).toBe(0);
    expect(await focused()).toBe("corner");
  });

  test("has the colours and shapes, and follows the app's dark theme", async () => {
    await open({ snapshot: fakeSnapshot("stale") });
    expect(await style("#badge", "background-color")).toBe("rgb(220, 38, 38)");
    expect(await style("#badge", "mask-image", "::before")).toContain("data:image/svg+xml");
    expect(await style(".fk-banner", "background-color")).toMatch(/^color\(srgb .* \/ 0\.12\)$/);
    await click("#badge");
    await eventually(isOpen).toBe(true);
    const redOf = async (name) => Number(/\d+/.exec(await style(".fk-details", name)));
    expect(await redOf("background-color")).toBeGreaterThan(await redOf("color"));
    await tab.run(() => document.documentElement.classList.add("dark"));
    expect(await redOf("background-color")).toBeLessThan(await redOf("color"));
  });

  test.each([1000, 360])("the details are whole, and by their badge, at %i px", async (width) => {
    await open({ snapshot: fakeSnapshot({ a: "fresh", b: "fresh" }) }, { width });
    const height = await tab.run(() => innerHeight);
    for (const badge of ["#badge", "#corner"]) {
      await click(badge);
      await eventually(isOpen).toBe(true);
      const [box, anchor] = [await boxOf(".fk-details"), await boxOf(badge)];
      expect(Math.min(box.left, box.top, width - box.right, height - box.bottom)).toBeGreaterThan(
        -1,
      );
      expect(Math.max(box.top - anchor.bottom, anchor.top - box.bottom)).toBeCloseTo(6, 0);
      await tab.press("Escape");
      await eventually(inDom).toBe(0);
    }
  });

  test("every component fits 360 px in German, and the table's rows become cards", async () => {
    await open({ ...(await everything()), locale: "de", messages: de }, { width: 360 });
    expect(await text("#badge")).toMatch(/^Disputes: Veraltet · Die Synchronisierung läuft/);
    expect(await style(".fk-table tbody tr", "display")).toBe("flex");
    const page = await tab.run(() => {
      const { scrollWidth, clientWidth } = document.documentElement;
      return { scrollWidth, clientWidth };
    });
    expect(page.scrollWidth).toBe(page.clientWidth);
  });
});
