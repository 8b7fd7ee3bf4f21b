import { expect, test } from "vitest";
import { ServeAccess } from "../../packages/cli/serve/access.js";
import { ago, shop, workspace } from "./support.js";

const [READ, WRITE] = ["read-0123456789abcdef", "write-0123456789abcdef"];
const TOKENS = `serve: { readToken: ${READ}, writeToken: ${WRITE} }`;
const DATASETS = "/api/freshness/v1/datasets";

const tokenFor = (scope, readToken = READ) => new ServeAccess({ readToken }).tokenFor(scope);

const OF_SALES = [
  "/dashboards/sales/embed",
  "/dashboards/sales/badge.svg",
  "/api/freshness?dashboard=sales",
];
const OF_ORDERS = [
  "/sources/orders/embed",
  "/sources/orders/badge.svg",
  "/api/freshness?sources=orders",
];
const OTHERS = [
  "/",
  "/metrics",
  "/api/freshness",
  "/api/freshness?sources=",
  "/api/freshness?sources=orders,late",
  "/api/freshness?sources=orders&sources=old",
  "/api/freshness?sources=sales",
  "/api/freshness?dashboard=orders",
  "/api/freshness?dashboard=ops",
  "/api/freshness/v1/dashboards/sales",
  "/api/freshness/v1/dashboards?dashboard=sales",
  `${DATASETS}?sources=orders`,
  `${DATASETS}/orders`,
  `${DATASETS}/orders/history`,
  `${DATASETS}/orders/freshness`,
  "/dashboards/ops/embed?dashboard=sales",
  "/sources/old/badge.svg?sources=orders",
];

test.each([
  [{ dashboard: "sales" }, OF_SALES],
  [{ sources: "orders" }, OF_ORDERS],
])("the token of %j opens its embed, its image and its polls, and no more", async (scope, own) => {
  const { get } = await shop(TOKENS).serve();
  const token = tokenFor(scope);
  const ways = [
    (path) => get(`${path}${path.includes("?") ? "&" : "?"}token=${token}`),
    (path) => get(path, { headers: { authorization: `Bearer ${token}` } }),
  ];
  for (const ask of ways) {
    const opened = [];
    for (const path of [...OF_SALES, ...OF_ORDERS, ...OTHERS]) {
      if ((await ask(path)).status !== 401) opened.push(path);
    }
    expect(opened).toEqual(own);
  }
  const embed = await ways[0](own[0]);
  expect([embed.status, (await embed.text()).includes(READ)]).toEqual([200, false]);
});

test("a token ends with the read token that it came from", async () => {
  const { get } = await shop(TOKENS).serve();
  for (const readToken of [`${READ}-old`, ""]) {
    const token = tokenFor({ dashboard: "sales" }, readToken);
    expect((await get(`/dashboards/sales/badge.svg?token=${token}`)).status).toBe(401);
  }
});

test("an embed that still carries the read token works, and the operator is told once", async () => {
  const { get, output } = await shop(TOKENS).serve();
  for (const form of ["embed", "badge.svg"]) {
    expect((await get(`/dashboards/sales/${form}?token=${READ}`)).status).toBe(200);
  }
  expect(output.stderr.match(/An embed carries readToken.*copy its snippet/g)).toHaveLength(1);
});

test("an embed and its polls show no tenant's data, not even as a shared source's groups", async () => {
  const space = workspace({
    "freshness.yml": `database: sqlite:app.db
sources:
  charges: { sla: 2h, column: at, tenantColumn: org }
  everyone: { sla: 2h, table: charges, column: at, by: org }
dashboards: { billing: [charges, everyone] }
monitor: { tenants: [acme] }
${TOKENS}`,
  });
  space.sql(`CREATE TABLE charges AS SELECT 'acme' AS org, '${ago(9)}' AS at`);
  const { get } = await space.serve();
  const text = async (path, token) => {
    const headers = { authorization: `Bearer ${token}`, "freshness-tenant": "acme" };
    const response = await get(path, { headers });
    expect(response.status).toBe(200);
    return response.text();
  };
  const poll = "/api/freshness?dashboard=billing&tenant=acme";
  expect(await text(poll, READ)).toContain('"key":"acme"');
  for (const path of [poll, "/dashboards/billing/embed", "/dashboards/billing/badge.svg"]) {
    expect(await text(path, tokenFor({ dashboard: "billing" }))).not.toContain("acme");
  }
  expect(await text("/dashboards/billing/embed", READ)).not.toContain("acme");
});
