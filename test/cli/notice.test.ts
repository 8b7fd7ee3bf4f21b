import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ago, HOUR, workspace } from "./support.js";

const [READ, WRITE] = ["read-0123456789abcdef", "write-0123456789abcdef"];

function shop(store = "store: sqlite:app.db") {
  const space = workspace({
    "freshness.yml": `database: sqlite:app.db
sources:
  orders: { sla: 2h, column: at }
  charges: { sla: 2h, table: orders, column: at, tenantColumn: org }
monitor: { tenants: [acme] }
serve: { readToken: ${READ}, writeToken: ${WRITE} }
name: shop
${store}`,
  });
  space.sql(`CREATE TABLE orders AS SELECT 'acme' AS org, '${ago(9)}' AS at`);
  return space;
}

const noticesOf = async (cli, args = "") =>
  JSON.parse((await cli(`notice ${args} --json`.split(/ +/))).stdout).notices;

test("a notice is set, reaches readers and check, and is ended", async () => {
  const { cli, serve } = shop();
  const text = "Provider outage. Back by 15:00.";
  const set = await cli(["notice", "orders", text, "--until", "2h", "--mute", "--url", "/status"]);
  expect(set).toMatchObject({ code: 0, stderr: "" });
  expect(set.stdout).toMatch(/orders +muted +Provider outage.* \(until .* UTC\) \/status\n/);
  expect((await cli("check orders")).stdout).toContain(`notice: ${text}`);

  const { json, stop } = await serve();
  const [{ notice, status }] = (await json(`/api/freshness?sources=orders&token=${READ}`)).sources;
  expect([notice.text, status]).toEqual([text, "stale"]);
  expect((Date.parse(notice.until) - Date.now()) / HOUR).toBeCloseTo(2, 1);
  await stop();

  expect((await cli("notice orders --end")).stdout).toBe("No notice on orders.\n");
  expect(await noticesOf(cli)).toEqual([]);
});

test("check looks for itself beside a store, and leaves no trace in it", async () => {
  const { cli, sql, path } = shop("store: sqlite:store.db\ncacheTtl: 1h");
  sql("CREATE TABLE other (id)", "store.db");
  expect(await cli("check orders")).toMatchObject({ code: 1, stderr: "" });

  await cli("record orders");
  sql(`UPDATE orders SET at = '${ago(0)}'`);
  const stored = readFileSync(path("store.db"));
  expect((await cli("check orders")).code).toBe(0);
  expect(readFileSync(path("store.db")).equals(stored)).toBe(true);
});

test("a notice is for one tenant or for all", async () => {
  const { cli } = shop();
  await cli("notice charges Reconnect --tenant acme");
  await cli("notice charges Maintenance --all-tenants");
  expect((await cli("check charges --tenant acme")).stdout).toContain("notice: Reconnect");
  expect((await cli("check charges --tenant globex")).stdout).toContain("notice: Maintenance");
  expect(await noticesOf(cli, "charges")).toHaveLength(2);
  expect(await noticesOf(cli, "--tenant globex")).toMatchObject([{ tenant: null }]);
});

test.each([
  ["notice ordres Hello", 'did you mean "orders"?'],
  ["notice charges Hello", "add --tenant <id> or --all-tenants"],
  ["notice orders Hello --tenant acme", "--tenant cannot be used on a shared source"],
  ["notice orders Hello --mute", "--until is missing"],
  ["notice orders Hello --until soon", "--until cannot read"],
  ["notice orders Hello --until 1M", "month"],
  ["notice orders Hello --url ftp://example.com", "--url cannot read"],
  ["notice orders --until 2h", "the text is missing"],
  ["notice orders Hello --end", "--end takes a source, and no text"],
])("%s is a mistake", async (args, advice) => {
  const { cli } = shop();
  expect(await cli(args)).toMatchObject({ code: 2, stderr: expect.stringContaining(advice) });
  expect(await noticesOf(cli)).toEqual([]);
});

test("without a store, the command says where notices are kept", async () => {
  expect(await shop("").cli("notice orders Hello")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("freshness-kit serve"),
  });
});

test("serve sets and ends a notice for the write token alone", async () => {
  const { cli, serve } = shop("");
  const { get } = await serve();
  const send = async (method, token) => {
    const init = { method, headers: { authorization: `Bearer ${token}` }, body: '{"text": "Hi"}' };
    return (await get("/api/freshness/v1/datasets/orders/notice", init)).status;
  };
  expect([await send("PUT", READ), await send("PUT", WRITE)]).toEqual([401, 200]);
  expect(await send("DELETE", READ)).toBe(401);
  expect(await noticesOf(cli)).toMatchObject([{ source: "orders", notice: { text: "Hi" } }]);
  expect(await send("DELETE", WRITE)).toBe(200);
  expect(await noticesOf(cli)).toEqual([]);
});
