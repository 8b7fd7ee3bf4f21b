import { expect, test } from "vitest";
import { fakeSnapshot } from "../../../packages/core/testing.js";
import { eventually, sendJson, withSite } from "./site.js";

const open = withSite();

async function openPage(context = {}, count = 2) {
  const snapshot = fakeSnapshot(
    Object.fromEntries(Array.from({ length: count }, (_, i) => [`t${i}`, "fresh"])),
  );
  const opened = await open({
    props: { snapshot, endpoint: "/api", pollInterval: "1h" },
    answer: (response) => sendJson(response, snapshot),
    context,
  });
  const details = opened.page.getByRole("dialog", { name: "Data freshness" });
  const inDom = () => opened.page.locator(".fk-details").count();
  return { ...opened, details, inDom };
}

test("a click opens the details, and another, or one outside, closes them", async () => {
  const { page, badge, details, inDom } = await openPage();
  expect(await inDom()).toBe(0);
  for (const close of [
    () => badge.click(),
    () => page.mouse.click(900, 400),
    () => badge.click(),
  ]) {
    await badge.click();
    await details.waitFor();
    expect(await badge.getAttribute("aria-expanded")).toBe("true");
    await close();
    await eventually(inDom).toBe(0);
  }
});

test("a tap opens and closes them", async () => {
  const { badge, details, inDom } = await openPage({ hasTouch: true });
  await badge.tap();
  await details.waitFor();
  await badge.tap();
  await eventually(inDom).toBe(0);
});

test("the keyboard opens them, checks again and returns to the badge", async () => {
  const { site, page, details, inDom } = await openPage();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await details.waitFor();
  site.answer = (response) => sendJson(response, fakeSnapshot({ t0: "unknown", t1: "unknown" }));
  await page.keyboard.press("Tab");
  await page.keyboard.press("Space");
  await eventually(() => details.textContent()).toContain("No load has been recorded");
  await page.keyboard.press("Escape");
  await eventually(inDom).toBe(0);
  expect(await page.evaluate(() => document.activeElement.id)).toBe("badge");
});

test.each([
  ["#badge", 1280, 720],
  ["#corner", 1280, 720],
  ["#badge", 320, 568],
  ["#corner", 320, 568],
  ["#badge", 568, 200],
])(
  "the details of %s are whole on a screen of %i by %i, outside any card",
  async (id, width, height) => {
    const { page, details } = await openPage({ viewport: { width, height } }, 50);
    await page.click(id);
    const cornersShow = await details.evaluate((element) => {
      const { left, right, top, bottom } = element.getBoundingClientRect();
      return [left + 8, right - 8].flatMap((x) =>
        [top + 8, bottom - 8].map((y) => element.contains(document.elementFromPoint(x, y))),
      );
    });
    expect(cornersShow).toEqual([true, true, true, true]);
    const box = await page.locator(".fk-details").boundingBox();
    const anchor = await page.locator(id).boundingBox();
    const gap = Math.max(box.y - anchor.y - anchor.height, anchor.y - box.y - box.height);
    expect(gap).toBeCloseTo(6, 0);
  },
);

test("exact times are in the viewer's zone, and name it", async () => {
  const snapshot = fakeSnapshot({ orders: { asOf: "2026-06-15T12:00:00Z" } });
  const { page, badge } = await open({
    props: { snapshot },
    context: { timezoneId: "Asia/Tokyo" },
  });
  await badge.click();
  expect(await page.getByRole("dialog").textContent()).toContain("15 Jun 2026, 21:00 GMT+9");
});

test.each([
  [["Tab", "Tab"], "corner"],
  [["Shift+Tab", "Shift+Tab"], "before"],
])("%j leaves the details, and closes them", async (keys, focused) => {
  const { page, badge, details, inDom } = await openPage();
  await page.evaluate(() => document.body.insertAdjacentHTML("afterbegin", '<input id="before">'));
  await badge.click();
  await details.waitFor();
  for (const key of keys) await page.keyboard.press(key);
  await eventually(inDom).toBe(0);
  expect(await page.evaluate(() => document.activeElement.id)).toBe(focused);
});
