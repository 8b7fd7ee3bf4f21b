import { expect, test } from "vitest";
import { createFreshness, createHandler } from "../../../packages/server/index.js";
import { memory } from "../support.js";

const { database } = memory();
const read = () => null;
const withSource = (orders) => ({ database, sources: { orders } });
const withSla = (sla) => withSource({ sla });
const withHours = (businessHours) => withSla({ warnAfter: "1h", businessHours });
const replica = memory().database;
const quiet = (orders, sync = {}) => ({
  database,
  sources: {
    orders: { sla: "2h", column: "at", syncedBy: "sync", quietFor: "7d", ...orders },
    sync: { sla: "2h", column: "at", ...sync },
  },
});
const alone = (orders) => quiet({ syncedBy: undefined, ...orders });
const valid = withSla("2h");

test.each([
  [undefined, "options: is missing; give an object with sources"],
  [{}, "sources: is missing"],
  [{ ...valid, cacheTTL: "5s" }, 'cacheTTL: is not an option; did you mean "cacheTtl"?'],
  [{ ...valid, wait: 1000 }, "wait: cannot read 1000; add a unit"],
  [{ ...valid, timeout: "0s" }, 'timeout: "0s" must be above zero'],
  [{ ...valid, timeout: "30d" }, "timeout: is over a day"],
  [{ ...valid, now: () => new Date() }, "now: returned an object; return epoch milliseconds"],
  [{ ...valid, database: { query() {} } }, "database: cannot read an object; wrap your pool"],
  [{ ...valid, store: database }, 'name: is missing, and a store needs one; add name: "shop"'],
  [{ ...valid, store: { ...database, transact: undefined } }, "store: sqlite cannot be a store"],
  [{ sources: { orders: { sla: "2h" } } }, "sources.orders.database: is missing"],
  [{ database, sources: { "a,b": { sla: "2h" } } }, '"a,b" cannot be an id'],
  [withSource("2h"), 'sources.orders: cannot read "2h"; give an object with sla'],
  [withSource({}), "sources.orders.sla: is missing; say how old the data may be"],
  [withSource({ slaa: "2h" }), 'sources.orders.slaa: is not an option; did you mean "sla"?'],
  [withSource({ sla: "2h", column: "a", read }), "sources.orders.read: cannot go with column"],
  [withSource({ sla: "2h", where: "a = 1" }), "sources.orders.where: filters a column"],
  [withSource({ sla: "2h", loadedAtColumn: "a" }), "sources.orders.loadedAtColumn: needs a column"],
  [withSource({ sla: "2h", table: "shop." }), 'sources.orders.table: cannot read "shop."'],
  [
    withSource({ sla: "2h", timeZone: "CST" }),
    'sources.orders.timeZone: cannot read "CST"; use an IANA',
  ],
  [
    withSource({ sla: "2h", owner: "data@example.com" }),
    "sources.orders.owner: is a contact address",
  ],
  [
    quiet({ quietFor: undefined }),
    "sources.orders.quietFor: is missing; a job can succeed for ever",
  ],
  [quiet({ quietFor: 7 }), "sources.orders.quietFor: cannot read 7; add a unit"],
  [
    quiet({ syncedBy: "snyc" }),
    'sources.orders.syncedBy: "snyc" is not a source; did you mean "sync"?',
  ],
  [quiet({ syncedBy: "orders" }), "sources.orders.syncedBy: makes a cycle, orders -> orders"],
  [quiet({}, { dependsOn: "orders" }), "makes a cycle, orders -> sync -> orders"],
  [quiet({ minRows: 5 }), "sources.orders.minRows: cannot go with quietFor"],
  [quiet({ tenantColumn: "t" }), "must both be per tenant, or both be shared"],
  [quiet({}, { tenantColumn: "t" }), "must both be per tenant, or both be shared"],
  [quiet({ replicas: [replica] }), `"sync" is not read on this source's replicas`],
  [alone({}), "sources.orders.quietFor: needs the time of the last sync"],
  [alone({ loadedAtColumn: "l", by: "region" }), "quietFor: needs syncedBy beside by"],
  [alone({ loadedAtColumn: "l", replicas: [replica] }), "quietFor: needs syncedBy beside replicas"],
  [withSource({ sla: "2h", whenEmpty: true }), 'whenEmpty: cannot read true; use "first-load"'],
  [
    withSource({ sla: "2h", read, failedAt: "x" }),
    "sources.orders.failedAt: is SQL over the table",
  ],
  [withSource({ sla: "2h", read, replicas: [replica] }), "replicas: is not used by read"],
  [{ replicas: [replica], sources: {} }, "replicas: are copies of database, which is missing"],
  [{ ...valid, replicas: [{}] }, "replicas.0: cannot read an object; wrap your pool"],
  [withSla("5x"), 'sources.orders.sla: cannot read "5x"; try "5m" or "2h"'],
  [withSla(60), 'sources.orders.sla: cannot read 60; add a unit, such as "60m" or "60h"'],
  [withSla("0m"), 'sources.orders.sla: "0m" must be above zero'],
  [withSla({ staleAfter: null }), "sources.orders.sla: has no limit"],
  [withSla({ warn_after: "1h" }), 'sla.warn_after: is not an option; did you mean "warnAfter"?'],
  [
    withSla({ warnAfter: "2h", staleAfter: "1h" }),
    'sla.staleAfter: "1h" is shorter than warnAfter',
  ],
  [withSla({ warnAfter: "2h", lag: "5m" }), 'sla.lag: "5m" needs a cron'],
  [withSla({ warnAfter: "2h", cron: "0 0 30 2 *" }), 'sla.cron: "0 0 30 2 *" never fires'],
  [withSla({ warnAfter: "2h", cron: "0 0 0 1 1 * 2001" }), "never fires"],
  [
    withSla({ warnAfter: "2h", cron: "0 25 * * *" }),
    'sla.cron: "0 25 * * *" is not a cron pattern',
  ],
  [withSla({ warnAfter: "2h", cron: "06:00" }), 'sla.cron: "06:00" is not a cron pattern'],
  [
    withSla({ warnAfter: "2h", cron: "@daily", timeZone: "Mars/Olympus" }),
    "sla.timeZone: cannot read",
  ],
  [withHours({ days: [] }), "sla.businessHours.days: has no working day"],
  [withHours({ days: ["mon", "t"] }), 'sla.businessHours.days.1: cannot read "t"'],
  [withHours({ from: "9am" }), 'sla.businessHours.from: cannot read "9am"'],
  [withHours({ from: "09:00", to: "09:00" }), "sla.businessHours: has no time between"],
  [withHours({ holidays: ["2026-02-30"] }), 'holidays.0: cannot read "2026-02-30"'],
  [withSla({ warnAfter: "9d", businessHours: { to: "00:01" } }), "needs over ten years"],
  [
    { ...valid, dashboards: { sales: ["order"] } },
    'dashboards.sales.0: "order" is not a source; did you mean "orders"?',
  ],
  [
    { ...valid, dashboards: { sales: { orders: "soon" } } },
    'dashboards.sales.orders: cannot read "soon"',
  ],
  [
    { ...valid, dashboards: { sales: "orders" } },
    'dashboards.sales: cannot read "orders"; list its sources',
  ],
])("start-up fails with the path, the value and the fix (%#)", (options, message) => {
  expect(() => createFreshness(options)).toThrow(message);
});

test("a connection string given as the database is not repeated with its password", () => {
  const create = () => createFreshness({ ...valid, database: "postgres://app:hunter2@db/shop" });
  expect(create).toThrow('cannot read "postgres://app:***@db/shop"');
});

test("calls check their options too", async () => {
  const freshness = createFreshness(valid);
  await expect(freshness.load("sales")).rejects.toThrow("use { dashboard } or { sources }");
  await expect(freshness.load({ source: ["orders"] })).rejects.toThrow('did you mean "sources"?');
  await expect(freshness.load({ sources: [], dashboard: "a" })).rejects.toThrow("keep one");
  expect(() => createHandler(freshness, { authorise: read })).toThrow('did you mean "authorize"?');
  expect(() => createHandler({})).toThrow("pass what createFreshness returned");
});

test("creating an instance touches no database", () => {
  createFreshness({ ...valid, name: "shop", store: database });
  expect(database.statements).toEqual([]);
});
