import { expect, test } from "vitest";
import { fakeSnapshot } from "../../../packages/core/testing.js";
import { withSite } from "./site.js";

const open = withSite();

const STATES = ["fresh", "warning", "stale", "unknown"] as const;
const stale = () => ({ snapshot: fakeSnapshot("stale") });
const style = (locator, name, pseudo) =>
  locator.evaluate(
    (element, args) => getComputedStyle(element, args.pseudo).getPropertyValue(args.name),
    { name, pseudo },
  );

test("each state has a shape of its own, which forced colours keep", async () => {
  const shapes = new Set();
  for (const state of STATES) {
    const { badge } = await open({
      props: { snapshot: fakeSnapshot(state) },
      context: { forcedColors: "active" },
    });
    shapes.add(await style(badge, "mask-image", "::before"));
    expect(await style(badge, "background-color", "::before")).toBe("rgb(0, 0, 0)");
  }
  expect(shapes.size).toBe(STATES.length);
});

test("50 late sources with long names fit a screen of 320 px", async () => {
  const sources = Array.from({ length: 50 }, (_, i) => [
    `${"warehouse_orders_".repeat(3)}${i}`,
    "stale",
  ]);
  const { page, banner } = await open({
    props: { snapshot: fakeSnapshot(Object.fromEntries(sources)) },
    context: { viewport: { width: 320, height: 568 } },
  });
  expect((await banner.boundingBox()).height).toBeLessThan(400);
  await banner.getByText("47 more").click();
  expect(await banner.getByRole("listitem").count()).toBe(50);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
});

test("a variable on any ancestor sets the colours", async () => {
  const { page, badge, banner } = await open({ props: stale() });
  await page.addStyleTag({ content: "@layer base { :root { --fk-stale: rgb(1, 2, 3) } }" });
  expect(await style(badge, "background-color")).toBe("rgb(1, 2, 3)");
  expect(await style(banner, "border-top-color")).toBe("rgb(1, 2, 3)");
});

test("the details follow the app's dark theme, and not the system's", async () => {
  const { page, badge } = await open({ props: stale(), context: { colorScheme: "dark" } });
  await badge.click();
  expect(await style(page.getByRole("dialog"), "color")).toBe("rgb(0, 0, 0)");
  await page.evaluate(() => document.documentElement.classList.add("dark"));
  expect(await style(page.getByRole("dialog"), "color")).toBe("rgb(255, 255, 255)");
});

test("right-to-left pages are mirrored", async () => {
  const { page, banner } = await open({ props: stale() });
  await page.evaluate(() => (document.dir = "rtl"));
  expect([
    await style(banner, "border-right-width"),
    await style(banner, "border-left-width"),
  ]).toEqual(["4px", "1px"]);
});

test("print keeps the warning and its colour, and drops the details", async () => {
  const { page, badge, banner } = await open({ props: stale() });
  await badge.click();
  await page.emulateMedia({ media: "print" });
  expect(await banner.isVisible()).toBe(true);
  expect(await style(badge, "print-color-adjust")).toBe("exact");
  expect(await page.getByRole("dialog").isVisible()).toBe(false);
});

test("with no stylesheet, everything is still said, one fact to a line", async () => {
  const { page, badge, banner, text } = await open({ props: stale(), css: false });
  expect(await text()).toBe("Stale · Updated 6 hours ago");
  expect(await banner.innerText()).toBe(
    "Some data is out of date\norders Updated 6 hours ago · limit 2 hours",
  );
  await badge.click();
  expect(await page.getByRole("dialog").innerText()).toMatch(
    /^orders Stale.*\nNewest record .*\nChecked /,
  );
});

test("print has the exact time in place of each age", async () => {
  const snapshot = fakeSnapshot({ orders: { asOf: "2026-06-15T12:00:00Z" } });
  const { page, badge, banner } = await open({ props: { snapshot, timeZone: "UTC" } });
  await page.emulateMedia({ media: "print" });
  for (const words of [badge, banner.locator("li > span")]) {
    expect(await style(words, "font-size")).toBe("0px");
    expect(await style(words, "content", "::after")).toContain("Updated 15 Jun 2026, 12:00:00 UTC");
    expect(await style(words, "font-size", "::after")).toBe("13px");
  }
});

test.each([
  ["paused", "rgb(124, 133, 152)"],
  [{ notice: "Maintenance tonight" }, "rgb(59, 130, 246)"],
])("the banner for %j has neither an alarm's colour nor green", async (orders, colour) => {
  const { banner } = await open({ props: { snapshot: fakeSnapshot({ orders }) } });
  expect(await style(banner, "border-left-color")).toBe(colour);
});
