import { expect, test } from "vitest";
import { receiver } from "../monitor/support.js";
import { ago, workspace } from "./support.js";

function shop(monitor) {
  const space = workspace({
    "freshness.yml": `database: sqlite:app.db
sources: { charges: { sla: 2h, column: synced_at, tenantColumn: org } }
monitor: ${monitor}`,
  });
  space.sql(`CREATE TABLE orgs (id); INSERT INTO orgs VALUES ('acme'), ('globex');
    CREATE TABLE charges (org TEXT, synced_at TEXT);
    INSERT INTO charges VALUES ('acme', '${ago(0)}'), ('globex', '${ago(9)}'), ('left', '${ago(9)}')`);
  return space;
}

test("serve watches the tenants that a query lists", async () => {
  const { url, requests } = await receiver();
  await shop(`{ tenants: { query: select id from orgs }, notify: { webhook: "${url}" } }`).serve();
  await expect
    .poll(() => requests.map(({ json }) => json.title), { timeout: 20_000 })
    .toEqual(['charges for tenant "globex" is stale']);
});

test.each([
  ["{}", 'monitor.tenants: is missing, and "charges" is per tenant'],
  ["{ tenants: { qeury: x } }", 'did you mean "query"?'],
])("serve refuses the monitor %s", async (monitor, message) => {
  const { code, stderr } = await shop(monitor).cli("serve --port 0");
  expect(code).not.toBe(0);
  expect(stderr).toContain(message);
});
