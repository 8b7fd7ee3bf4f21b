import Libsql from "libsql";
import { expect, onTestFinished, test } from "vitest";
import { ServeAccess } from "../../packages/cli/serve/access.js";
import { createApp } from "../../packages/cli/serve/app.js";
import { sqlite } from "../../packages/databases/sqlite/index.js";
import { createMonitor } from "../../packages/monitor/index.js";
import { createFreshness } from "../../packages/server/index.js";
import { observe } from "../../packages/server/observer.js";
import { HOUR } from "./support.js";

const START = Date.parse("2026-06-15T00:00:00Z");
const READ = "read-0123456789abcdef";

/** What `serve` answers, on a clock that the test moves. */
async function serving(optionsAt, { monitor: monitorOptions = {}, settings: given = {} } = {}) {
  const db = new Libsql(":memory:");
  onTestFinished(() => void db.close());
  const clock = { nowMs: START };
  const freshness = createFreshness({
    name: "shop",
    store: sqlite(db),
    now: () => clock.nowMs,
    onError() {},
    ...optionsAt(clock),
  });
  await freshness.setup();
  const observer = observe(freshness);
  const monitor = createMonitor(freshness, { every: "10m", notify() {}, ...monitorOptions });
  const settings = { readToken: READ, allowedOrigins: [], allowedHosts: [], ...given };
  const access = new ServeAccess(settings, observer, { warn() {} });
  const app = createApp({ freshness, observer, settings, access });
  const get = (path, token = READ) =>
    app(new Request(`http://localhost${path}`, { headers: { authorization: `Bearer ${token}` } }));
  const json = async (path) => (await get(path)).json();
  async function watch(hours: number) {
    const endMs = clock.nowMs + hours * HOUR;
    for (; clock.nowMs < endMs; clock.nowMs += HOUR / 6) await monitor.runOnce().catch(() => {});
  }
  const overview = (query = "") => json(`/overview.json?${query}`);
  return { freshness, clock, db, get, json, overview, watch };
}

const aged = (clock, hours, more = {}) => ({
  sla: "2h",
  read: () => new Date(clock.nowMs - hours * HOUR),
  ...more,
});
const stopped = (hours, more = {}) => aged({ nowMs: START }, hours, more);
/** Stale at the start, and fresh from then on. */
const mended = (clock, more = {}) => ({
  sla: "2h",
  read: () => new Date(clock.nowMs > START + HOUR / 6 ? clock.nowMs : START - 9 * HOUR),
  ...more,
});

test("a dashboard's incidents and counts are its own, however many the others have", async () => {
  const many = Array.from({ length: 520 }, (_, at) => `t${at}`);
  const { overview, watch } = await serving((clock) => ({
    sources: Object.fromEntries(["oldest", ...many].map((id) => [id, mended(clock)])),
    dashboards: { small: ["oldest"], large: many.slice(0, 135) },
  }));
  await watch(0.1);
  expect((await overview("dashboard=large")).screen).toMatchObject({
    counts: { "not-fresh": 135 },
    incidents: { total: 0 },
  });
  await watch(0.5);
  expect((await overview("dashboard=small")).screen.incidents).toMatchObject({
    total: 1,
    items: [{ source: "oldest" }],
  });
  const { screen, snapshot } = await overview("dashboard=large&page=2&incidentPage=99");
  expect(screen).toMatchObject({
    listing: { total: 135, page: 2 },
    incidents: { total: 135, page: 14, items: { length: 5 } },
  });
  expect(snapshot.sources).toHaveLength(26);
});

test("an owner's filter finds what they own, and narrows the incidents too", async () => {
  const { overview, watch } = await serving((clock) => ({
    sources: {
      "finance.costs": stopped(9, { owner: "finance-ops" }),
      ledger: stopped(2.5, { owner: "finance" }),
      rates: mended(clock, { owner: "finance" }),
      taxes: mended(clock, { owner: "finance-ops" }),
    },
  }));
  await watch(0.6);
  expect((await overview("owner=finance&show=not-fresh")).screen).toMatchObject({
    counts: { all: 4, "not-fresh": 2 },
    listing: { ids: ["ledger"], counts: { all: 2, fresh: 1 } },
    incidents: { items: [{ source: "rates" }] },
  });
});

test.each([
  ["source=order", 'No source "order" is configured; did you mean "orders"?'],
  ["dashboard=gone&source=orders", 'No dashboard "gone" is configured'],
  ["source=orders&range=1M", 'range: cannot read "1M"'],
])("the address %s is refused, and shows no other source", async (query, message) => {
  const { overview } = await serving(() => ({ sources: { orders: stopped(1) } }));
  expect(await overview(query)).toMatchObject({
    screen: { kind: "missing", message: expect.stringContaining(message) },
    snapshot: { sources: [] },
  });
});

test("an operator gets a problem's fix, its start, the runbook and the check's cost", async () => {
  const runbook = "https://wiki.example.com/orders";
  const read = () => ({ problem: { reason: "no-time-zone", meaning: "No zone.", fix: "Set it." } });
  const { overview, watch } = await serving(() => ({
    sources: { orders: { sla: "2h", runbook, read } },
  }));
  await watch(1);
  for (const query of ["", "source=orders"]) {
    expect((await overview(query)).facts.orders).toMatchObject({
      fix: "Set it.",
      runbook,
      since: new Date(START).toISOString(),
      costMs: expect.any(Number),
    });
  }
});

test("a dashboard holds a source to its own limit: in its tile, its rows and its chart", async () => {
  const { overview, json, watch, clock } = await serving((clock) => ({
    sources: {
      orders: { sla: "2h", read: () => new Date(clock.nowMs - (clock.nowMs % (4 * HOUR))) },
    },
    dashboards: { relaxed: { orders: "6h" } },
  }));
  await watch(8);
  clock.nowMs += 11.5 * HOUR;
  const { screen } = await overview();
  expect([screen.counts.stale, screen.dashboards[0].counts.fresh]).toEqual([1, 1]);
  expect((await overview("dashboard=relaxed")).snapshot.sources[0].status).toBe("fresh");

  const hoursIn = async (query) => {
    const from = new Date(START).toISOString();
    const { timeMs, readings } = await json(`/history.json?source=orders&from=${from}${query}`);
    const limitHours = (Date.parse(readings[0].warnAt) - START) / HOUR;
    return [limitHours, Math.round(timeMs.warning / HOUR), timeMs.unobserved > 11 * HOUR];
  };
  expect(await hoursIn("")).toEqual([2, 2, true]);
  expect(await hoursIn("&dashboard=relaxed")).toEqual([6, 0, true]);
});

const billing = (clock) => ({
  sources: {
    charges: {
      sla: "2h",
      perTenant: true,
      read: ({ tenant }) => new Date(tenant === "globex" ? START - 9 * HOUR : clock.nowMs),
    },
  },
  dashboards: { billing: ["charges"] },
});
const TENANTS = { monitor: { tenants: () => ["acme", "globex", "initech"] } };

test("a per-tenant source is unknown until a tenant is checked, and then as bad as its worst", async () => {
  const { overview, watch } = await serving(billing, TENANTS);
  expect((await overview()).screen.counts).toMatchObject({ unknown: 1, fresh: 0 });
  await watch(0.1);
  const { screen, facts } = await overview();
  expect(screen.counts.stale).toBe(1);
  expect(facts.charges.tenants).toMatchObject({ counts: { all: 3, stale: 1 }, worst: ["globex"] });
  expect(await overview("source=charges&tenantShow=not-fresh")).toMatchObject({
    screen: { tenants: { ids: [",globex"] } },
    embed: null,
  });
});

test("an alert's link shows one tenant's verdict, history and notices", async () => {
  const { freshness, overview, json, watch } = await serving(billing, TENANTS);
  await watch(0.1);
  await freshness.setNotice("charges", { text: "Reconnect." }, { tenant: "globex" });
  for (const [tenant, status, count] of [
    ["acme", "fresh", 0],
    ["globex", "stale", 1],
  ]) {
    const { snapshot, screen } = await overview(`source=charges&tenant=${tenant}`);
    const { incidents } = await json(`/history.json?source=charges&tenant=${tenant}`);
    expect([snapshot.status, screen.notices.length, incidents.length]).toEqual([
      status,
      count,
      count,
    ]);
  }
  expect((await overview()).snapshot.sources[0].notice).toBeNull();
});

test("a tenant's open incident shows in its row, and one that is held open in its source's", async () => {
  const problem = { reason: "timeout" };
  let isStopped = true;
  const { overview, watch } = await serving((clock) => {
    const read = ({ tenant }) =>
      tenant === "initech"
        ? { problem }
        : new Date(tenant === "globex" && isStopped ? START - 9 * HOUR : clock.nowMs);
    return { sources: { charges: { sla: "2h", perTenant: true, read } } };
  }, TENANTS);
  // An incident is held open once its source has relapsed.
  for (const stopped of [true, false, true, false]) {
    isStopped = stopped;
    await watch(0.3);
  }
  expect((await overview("source=charges")).facts).toMatchObject({
    ",globex": { freshSince: expect.any(String) },
    ",initech": { since: new Date(START).toISOString() },
  });
  expect((await overview()).facts.charges).toMatchObject({
    since: new Date(START).toISOString(),
    heldOpen: ["globex"],
  });
});

test("every tenant's open incident shows, however many there are", async () => {
  const tenants = Array.from({ length: 520 }, (_, at) => `t${1000 + at}`);
  const read = () => ({ problem: { reason: "timeout" } });
  const { overview, watch } = await serving(
    () => ({ sources: { charges: { sla: "2h", perTenant: true, read } } }),
    { monitor: { tenants } },
  );
  await watch(0.3);
  const { facts } = await overview("source=charges&tenantPage=21");
  expect(facts[",t1519"]).toMatchObject({ since: new Date(START).toISOString() });
});

test("a snippet's token opens its embed, which names no tenant, and none of the page's data", async () => {
  const url = "https://freshness.example.com/";
  const withShared = (clock) => ({
    sources: { ...billing(clock).sources, orders: stopped(1) },
    dashboards: { billing: ["orders"] },
  });
  const { overview, get, watch } = await serving(withShared, { ...TENANTS, settings: { url } });
  await watch(0.1);
  const { path, token, baseUrl } = (await overview("dashboard=billing")).embed;
  const embed = await get(`/${path}/embed`, token);
  expect([baseUrl, embed.status, /globex/.test(await embed.text())]).toEqual([url, 200, false]);
  for (const route of ["overview.json?dashboard=billing", "history.json?source=charges"]) {
    expect((await get(`/${route}`, token)).status).toBe(401);
  }
});

test("each tenant is judged under the worst of its source's limits", async () => {
  const ages = { acme: 0.1, globex: 9, initech: 0.8 };
  const { overview, watch } = await serving(
    () => ({
      sources: {
        charges: {
          sla: "2h",
          perTenant: true,
          read: ({ tenant }) => new Date(START - ages[tenant] * HOUR),
        },
        rates: stopped(9, { sla: "none" }),
      },
      dashboards: { live: { charges: "30m", rates: "1d" } },
    }),
    TENANTS,
  );
  await watch(0.1);
  const { screen, facts } = await overview("source=charges&tenantShow=not-fresh");
  expect(screen.tenants.ids.map((id) => [id, facts[id].limit.dashboard])).toEqual([
    [",globex", null],
    [",initech", "live"],
  ]);
  expect((await overview()).screen.counts).toMatchObject({ stale: 1, fresh: 1 });
});

test("a source that was late before its database went down keeps a row of its own", async () => {
  const db = new Libsql(":memory:");
  onTestFinished(() => void db.close());
  db.exec(`CREATE TABLE t AS SELECT '2026-06-15T00:00:00Z' AS new, '2026-06-14T21:00:00Z' AS old`);
  const engine = sqlite(db);
  let isDown = false;
  const database = {
    ...engine,
    classify: () => "unreachable",
    query: (...given) => (isDown ? Promise.reject(new Error("refused")) : engine.query(...given)),
  };
  const of = (column) => ({ sla: "2h", table: "t", column });
  const { overview, clock } = await serving(() => ({
    database,
    sources: { a: of("new"), b: of("new"), late: of("old") },
  }));
  await overview();
  isDown = true;
  clock.nowMs += HOUR / 2;
  const { screen, facts } = await overview();
  expect(screen.listing.ids.map((id) => facts[id].outage?.count ?? id)).toEqual(["late", 2]);
  expect(screen.listing.counts).toMatchObject({ stale: 1, unknown: 2 });
  expect((await overview("show=unknown")).screen.listing.ids).toEqual(["a", "b"]);
});

test("planned maintenance is known to mute before it starts", async () => {
  const { freshness, overview } = await serving(() => ({ sources: { orders: stopped(1) } }));
  const period = { from: START + HOUR, until: START + 2 * HOUR };
  for (const mute of [true, false]) {
    await freshness.setNotice("orders", { text: "Upgrade.", ...period, mute });
    expect((await overview("source=orders")).screen.notices).toMatchObject([{ isMuting: mute }]);
  }
});

test("the page says that delivery is failing, until it works again", async () => {
  let isDown = true;
  function notify() {
    if (isDown) throw new Error("The receiver is down");
  }
  const { overview, watch } = await serving(() => ({ sources: { orders: stopped(9) } }), {
    monitor: { notify },
  });
  await watch(0.3);
  expect((await overview()).failingDeliveries).toMatchObject([
    { waiting: 1, lastError: expect.stringContaining("is down") },
  ]);
  isDown = false;
  await watch(1);
  expect((await overview()).failingDeliveries).toEqual([]);
});

test("with the store broken, incidents are not known, and the verdicts still are", async () => {
  const { overview, db } = await serving(() => ({ sources: { orders: stopped(9) } }));
  await overview();
  db.exec("ALTER TABLE freshness_incidents RENAME COLUMN since_ms TO other");
  expect((await overview()).screen).toMatchObject({ incidents: null, counts: { stale: 1 } });
});
