import type { Locator, Page } from "playwright-core";
import { expect, test } from "vitest";
import { ago, eventually } from "../../cli/support.js";
import { LABEL, openPage, READ, serveShop, withBrowser, WRITE } from "./pages.js";

withBrowser();

// Fresh is blue, and not green: an image that was hidden shows it after its deadline.
const FILLS = { "29,78,216": "fresh", "180,83,9": "late", "220,38,38": "stale" };

/** A page of another site. */
async function host(page: Page, url: string, html: string) {
  await page.goto(`${url.replace("127.0.0.1", "localhost")}/healthz`);
  await page.setContent(html);
}

/** The verdicts whose colour is on the screen in an element. `reader` is a page with scripts. */
async function painted(element: Locator, reader: Page) {
  const png = (await element.screenshot()).toString("base64");
  const colours = await reader.evaluate(async (png) => {
    const image = await createImageBitmap(
      await (await fetch(`data:image/png;base64,${png}`)).blob(),
    );
    const context = new OffscreenCanvas(image.width, 1).getContext("2d");
    context.drawImage(image, 0, -2);
    const { data } = context.getImageData(0, 0, image.width, 1);
    return Array.from({ length: image.width }, (_, at) => data.slice(4 * at, 4 * at + 3).join());
  }, png);
  return [...new Set(colours.flatMap((colour) => FILLS[colour] ?? []))].join();
}

test("copied snippets work on another site without the read token, in a frame that fits", async () => {
  const { url, sql } = await serveShop();
  await fetch(`${url}/api/freshness/v1/datasets/orders/notice`, {
    method: "PUT",
    headers: { authorization: `Bearer ${WRITE}` },
    body: JSON.stringify({ text: LABEL, until: "2099-01-01" }),
  });
  const { page, errors, turns } = await openPage({
    permissions: ["clipboard-read", "clipboard-write"],
  });
  await page.clock.install();
  const copied: string[] = [];
  for (const [query, name] of [
    ["source=orders", "Copy frame"],
    ["dashboard=sales", "Copy image"],
  ]) {
    await page.goto(`${url}/?${query}&token=${READ}`);
    await page.getByRole("button", { name }).click();
    await page.getByText("Copied").waitFor();
    copied.push(await page.evaluate(() => navigator.clipboard.readText()));
  }
  expect(copied.join()).not.toContain(READ);

  await host(page, url, copied.join(""));
  const { page: reader } = await openPage();
  expect(await painted(page.locator("img"), reader)).toBe("fresh");
  const frame = page.frameLocator("iframe");
  const badge = frame.locator(".fk-badge");
  await turns(badge, "fresh");
  await frame.getByText(LABEL).waitFor();
  sql(`UPDATE orders SET at = '${ago(9)}'`);
  await turns(badge, "stale");

  await badge.click();
  for (const width of [900, 376]) {
    await page.setViewportSize({ width, height: 700 });
    const hiddenPixels = await frame
      .getByRole("dialog")
      .evaluate((details) => [
        details.scrollHeight - details.clientHeight,
        Math.max(0, details.getBoundingClientRect().bottom - innerHeight),
      ]);
    expect(hiddenPixels).toEqual([0, 0]);
  }
  expect(errors).toEqual([]);
});

test("an open image turns late and stale with no script and no server, also out of sight", async () => {
  const { url, sql, stop } = await serveShop(
    "  brief: { sla: { warnAfter: 13s, staleAfter: 21s }, table: orders, column: at }",
  );
  const { page: reader } = await openPage();
  const { page } = await openPage();
  const { page: alone } = await openPage({ viewport: { width: 600, height: 100 } });
  const at = (form, tag = "") => `${url}/sources/brief/${form}?token=${READ}${tag}`;
  sql(`UPDATE orders SET at = '${ago(0)}'`);
  await alone.goto(at("badge.svg"));
  const wordsOf = (shown: Page) => shown.locator("g[role=img]:visible > title").allTextContents();
  // An image starts again when it is inserted or unfolded, so its first words may be read at any time.
  expect(await wordsOf(alone)).toEqual([
    expect.stringMatching(/^brief: fresh until \d+ \w+ \d{4} \d\d:\d\d UTC/),
  ]);
  await host(
    page,
    url,
    `<img id="seen" src="${at("badge.svg")}"><iframe sandbox width="700" src="${at("embed")}"></iframe>
    <div style="height:9000px"></div><img id="below" src="${at("badge.svg", "&below")}">
    <img id="hidden" hidden src="${at("badge.svg", "&hidden")}">`,
  );
  await stop();

  const images = [page.locator("#seen"), page.frameLocator("iframe").locator("img")];
  for (const verdict of ["fresh", "late", "stale"]) {
    for (const image of images) {
      await eventually(async () => expect(await painted(image, reader)).toBe(verdict));
    }
  }
  await page.locator("#hidden").evaluate((image: HTMLElement) => (image.hidden = false));
  // The first frame may be the one from before. A clock that began only now would need 21 s.
  for (const id of ["#below", "#hidden"]) {
    await expect.poll(() => painted(page.locator(id), reader), { timeout: 8000 }).toBe("stale");
  }
  expect(await wordsOf(alone)).toEqual([expect.stringContaining("brief: stale since")]);
});

test("a frame and an image with a bad token say what to do", async () => {
  const { url } = await serveShop();
  const { page } = await openPage();
  const path = `${url}/dashboards/sales`;
  await host(
    page,
    url,
    `<img src="${path}/badge.svg?token=x"><iframe src="${path}/embed?token=x"></iframe>`,
  );
  await page.frameLocator("iframe").getByText("copy it from the status page").waitFor();
  expect(await page.locator("img").evaluate((image: HTMLImageElement) => image.naturalHeight)).toBe(
    22,
  );
});

test("an open frame says so when its token is refused", async () => {
  const { url, restartWith } = await serveShop();
  const { page } = await openPage();
  await page.clock.install();
  await host(page, url, `<iframe src="${url}/sources/orders/embed?token=${READ}"></iframe>`);
  const frame = page.frameLocator("iframe");
  await frame.locator(".fk-badge[data-status=fresh]").waitFor();
  await restartWith("another-0123456789abcdef");
  await eventually(async () => {
    await page.clock.fastForward(15_000);
    expect(await frame.locator("main").innerText()).toContain("token was refused");
  });
});

test("a quiet source's sync and its failed run show in its row, its facts and its frame", async () => {
  const { url } = await serveShop(
    `  runs: { sla: 2h, table: orders, column: at, failedAt: "'${ago(0.5)}'" }
  quiet: { sla: 2h, table: old, column: at, syncedBy: runs, quietFor: 7d }`,
  );
  const { page } = await openPage();
  const words = /Synced .* ago.*The last sync failed/s;
  await page.goto(`${url}/?search=quiet&token=${READ}`);
  await page.getByRole("row").filter({ hasText: words }).getByRole("link").click();
  const facts = await page.getByRole("region", { name: "Facts" }).innerText();
  expect(facts).toMatch(/Last sync[^]*Last failed run[^]*7 days\s+Synced by\s+runs/);
  await page.goto(`${url}/sources/quiet/embed?token=${READ}`);
  await page.locator(".fk-badge[data-status=fresh]").filter({ hasText: words }).waitFor();
});
