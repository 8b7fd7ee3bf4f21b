import { expect, test } from "vitest";
import { ago, eventually } from "../../cli/support.js";
import { LABEL, openPage, READ, serveShop, violationsOf, withBrowser, WRITE } from "./pages.js";

withBrowser();

const LONG = "warehouse.finance.fct_customer_subscription_revenue_recognition_daily";
const CHARGES = "  charges: { sla: 2h, column: at, tenantColumn: org }";
const TENANTS = "monitor: { tenants: [acme, globex] }";

/** With the shop's two, `count` sources, of which 156 are not fresh. */
const many = (count: number) =>
  Array.from({ length: count - 2 }, (_, at) => {
    const [table, owner] = [at < 154 ? "old" : "orders", at % 2 ? "finance-ops" : "finance"];
    return `  ${at ? `t${at}` : LONG}: { sla: 2h, table: ${table}, column: at, cacheTtl: 1h, owner: ${owner} }`;
  }).join("\n");

const isFocused = (locator) =>
  eventually(async () =>
    expect(await locator.evaluate((element) => element === document.activeElement)).toBe(true),
  );

test("asks for the token, stays live, and calls nothing fresh without its server", async () => {
  const { url, sql, stop } = await serveShop();
  const { page, hosts, errors, turns } = await openPage();
  await page.clock.install();
  await page.goto(url);
  for (const token of ["wrong", READ]) {
    await page.getByLabel("Read token").fill(token);
    await page.getByRole("button", { name: "Open" }).click();
    await page
      .getByText(token === READ ? "2 of 2 sources are not fresh" : "not the read token")
      .waitFor();
  }
  await page.reload();
  const tile = (name) => page.locator(".fk-tile").filter({ hasText: name });
  await turns(tile("sales"), "fresh");
  await turns(tile("ops"), "stale");
  await page.getByRole("row").filter({ hasText: LABEL }).filter({ hasText: "Stale" }).waitFor();
  await page.getByText("5 minutes on ops").waitFor();

  sql(`UPDATE orders SET at = '${ago(0)}'`);
  await turns(tile("ops"), "fresh");
  await stop();
  await turns(tile("sales"), "unknown");
  await page.getByRole("alert").getByText("The server cannot be reached").waitFor();
  expect(await page.locator("main").innerText()).not.toMatch(/Fresh\s+\d|none late/);
  expect({ hosts: [...hosts], errors }).toEqual({ hosts: ["127.0.0.1"], errors: [] });
});

test("names a source's late groups, and calls none fresh after a failed check", async () => {
  const { url, sql } = await serveShop("  charges: { sla: 2h, column: at, by: org }");
  const { page, turns } = await openPage();
  await page.clock.install();
  await page.goto(`${url}/?source=charges&token=${READ}`);
  await page.getByText(/^Nothing has come from globex for /).waitFor();
  const acme = page.getByRole("listitem").filter({ hasText: "acme" }).locator(".verdict");
  await turns(acme, "fresh");
  sql("ALTER TABLE charges RENAME TO gone");
  await turns(acme, "unknown");
});

test("among 500 sources the keyboard finds one, and a reload and Back lose nothing", async () => {
  const { url, settled } = await serveShop(many(500));
  await settled();
  const { page, errors } = await openPage();
  const button = (name) => page.getByRole("button", { name });
  await page.goto(`${url}/?token=${READ}`);
  await page.getByText("156 of 500 sources are not fresh").waitFor();
  await button("Not fresh 156").press("Enter");
  await page.getByRole("combobox", { name: "Owner" }).selectOption("finance");
  await page.getByText("77 sources · showing 1–25").waitFor();
  const next = page.getByRole("region", { name: "Sources" }).getByRole("button", { name: "Next" });
  await next.focus();
  for (const range of ["26–50", "51–75", "76–77"]) {
    await page.keyboard.press("Enter");
    await page.getByText(`77 sources · showing ${range}`).waitFor();
  }
  await isFocused(next);
  expect(new URL(page.url()).search).toBe("?show=not-fresh&owner=finance&page=4");

  await page.reload();
  const row = page.getByRole("table").getByRole("link", { name: LONG });
  await row.press("Enter");
  await isFocused(page.getByRole("heading", { name: LONG }));
  await button("7 days").press("Space");
  await page.reload();
  await page.getByRole("button", { name: "7 days", pressed: true }).waitFor();
  await page.getByRole("list", { name: "Incidents" }).getByText("stale at worst").waitFor();
  await page.goBack();
  await page.goBack();
  await isFocused(row);
  const { y } = await row.boundingBox();
  expect(y > 0 && y < page.viewportSize().height).toBe(true);

  await page.goto(`${url}/?source=ordres`);
  await page.getByText('No source "ordres" is configured; did you mean "orders"?').waitFor();
  expect(errors).toEqual([]);
});

test("5,000 sources are paged and searched, one letter at a time", async () => {
  const { url, settled } = await serveShop(many(5000));
  await settled();
  const { page } = await openPage();
  await page.goto(`${url}/?token=${READ}`);
  await page.getByText("5,000 sources · showing 1–25").waitFor();
  expect(await page.locator("*").count()).toBeLessThan(1000);
  await page.getByRole("searchbox").pressSequentially("t4321", { delay: 40 });
  await page.getByText("1 source", { exact: true }).waitFor();
  await page.goBack();
  await page.getByText("5,000 sources · showing 1–25").waitFor();
});

test("a notice is set and ended under the write token, for one tenant alone", async () => {
  const { url } = await serveShop(CHARGES, TENANTS);
  const { page, errors } = await openPage();
  const button = (name) => page.getByRole("button", { name, exact: true });
  const notice = page.getByRole("region", { name: "Notice" }).locator(".fk-notice");
  await page.goto(`${url}/?source=charges&tenant=globex&token=${READ}`);
  await button("Write a notice").press("Enter");
  await page.keyboard.type(LABEL);
  await page.getByLabel("Until", { exact: true }).fill("2099-06-15T15:00");
  await page.getByLabel("Hold alerts back").check();
  await page.getByLabel("Write token").fill(READ);
  await page.keyboard.press("Enter");
  await page.getByText("That is not the write token.").waitFor();
  await page.getByLabel("Write token").fill(WRITE);
  await page.keyboard.press("Enter");
  await isFocused(button("Change"));
  expect(await notice.innerText()).toContain(`${LABEL} Until 15 Jun 2099, 15:00`);
  await page.getByText("For this tenant alone. Alerts are held back").waitFor();

  await page.getByRole("link", { name: "charges", exact: true }).click();
  await page.getByText("1 of 2 tenants not fresh: globex").waitFor();
  expect(await page.getByRole("row").filter({ hasText: LABEL }).count()).toBe(1);
  await page.getByRole("table").getByRole("link", { name: "globex" }).click();
  await button("End").click();
  await button("End the notice").click();
  await notice.waitFor({ state: "detached" });
  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toContain(
    WRITE,
  );
  expect(errors).toEqual([]);
});

test.each([
  ["light", 1200],
  ["dark", 360],
] as const)(
  "axe finds nothing in the %s at %i px, and nothing is cut off",
  async (colorScheme, width) => {
    const broken = "  broken: { sla: 2h, table: old, column: nope, runbook: https://example.com }";
    const { url } = await serveShop([many(4), CHARGES, broken].join("\n"), TENANTS);
    const { page } = await openPage({
      colorScheme,
      bypassCSP: true,
      viewport: { width, height: 800 },
    });
    for (const [query, last] of [
      ["source=broken", ".fk-plot"],
      ["source=charges", "table"],
      ["", "table"],
    ]) {
      await page.goto(`${url}/?token=${READ}&${query}`);
      await page.locator(last).first().waitFor();
      if (query) await page.getByRole("button", { name: "Write a notice" }).click();
      expect(page.url()).not.toContain(READ);
      expect(await violationsOf(page)).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    }
    const row = page.getByRole("row").filter({ hasText: LONG });
    expect(
      await row.getByRole("link").evaluate((link) => link.getClientRects().length),
    ).toBeLessThan(4);
    expect(await row.getByRole("cell", { name: "finance" }).isVisible()).toBe(true);
  },
);
