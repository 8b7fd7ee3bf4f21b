import { Registry } from "prom-client";
import { expect, test, vi } from "vitest";
import { registerMetrics } from "../../packages/insights/prometheus.js";
import { runtimeOf } from "../../packages/server/runtime.js";
import { HOUR, memory, MINUTE, T0 } from "../server/support.js";
import { world } from "../monitor/support.js";

function scraped(sources, options = {}, monitorOptions = {}) {
  const { boot, ...rest } = world(sources, options);
  const registry = new Registry();
  const booted = boot(monitorOptions);
  registerMetrics(booted.freshness, registry);
  async function scrape(minute) {
    rest.clock.now = T0 + minute * MINUTE;
    const lines = (await registry.metrics()).split("\n").filter((line) => /^\w/.test(line));
    const samples = lines.map((line) => /^freshness_(.*) (.*)$/.exec(line));
    return Object.fromEntries(samples.map(([, name, value]) => [name.replaceAll('"', ""), +value]));
  }
  return { ...rest, ...booted, scrape, registry };
}

test("a scrape has each source's age, deadlines and status", async () => {
  const { scrape } = scraped({ a: { sla: "1h", owner: "x" } });
  const samples = Object.entries(await scrape(61)).filter(([name]) => !name.includes("notifier"));
  expect(Object.fromEntries(samples)).toEqual({
    "source_info{source=a,owner=x,has_sla=true}": 1,
    "newest_record_timestamp_seconds{source=a}": T0 / 1000,
    "judged_timestamp_seconds{source=a}": T0 / 1000,
    "age_seconds{source=a}": 3660,
    "warn_timestamp_seconds{source=a}": T0 / 1000 + 3600,
    "stale_timestamp_seconds{source=a}": T0 / 1000 + 5400,
    "status{source=a,status=fresh}": 0,
    "status{source=a,status=warning}": 1,
    "status{source=a,status=stale}": 0,
    "status{source=a,status=unknown}": 0,
    "check_duration_seconds{source=a}": expect.any(Number),
    "check_failures_total{source=a}": 0,
    "check_cost_seconds{source=a}": expect.any(Number),
    "check_busy_seconds_total{source=a}": expect.any(Number),
    "check_interval_seconds{source=a}": 15,
  });
});

test("an unknown source has a status and a reason, and loses its age with its rows", async () => {
  const { scrape, data } = scraped({ a: { sla: "1h" } });
  await scrape(0);
  data.a = new Error("down");
  expect(await scrape(1)).toMatchObject({
    "status{source=a,status=unknown}": 1,
    "problem{source=a,reason=query-failed}": 1,
    "age_seconds{source=a}": 60,
    "check_failures_total{source=a}": 1,
  });
  data.a = null;
  const empty = await scrape(2);
  expect(empty["status{source=a,status=unknown}"]).toBe(1);
  expect(Object.keys(empty).filter((name) => /age|timestamp|query-failed/.test(name))).toEqual([]);
});

test("a dashboard's own SLA has series of its own, and a cron its due time", async () => {
  const dashboards = { ops: { a: "15m" }, sales: ["a"], archive: { a: "none" } };
  const { scrape } = scraped(
    { a: { sla: { warnAfter: "1h", cron: "0 18 * * *" } } },
    { dashboards },
  );
  const samples = await scrape(16);
  expect(samples).toMatchObject({
    "status{source=a,status=fresh}": 1,
    "due_timestamp_seconds{source=a}": (T0 + 6 * HOUR) / 1000,
    "dashboard_status{source=a,dashboard=ops,status=warning}": 1,
  });
  expect(Object.keys(samples).join()).not.toMatch(/sales|archive/);
});

test("scrapes share the cache", async () => {
  const { scrape, data } = scraped({ a: { sla: "1h" } });
  data.a = vi.fn(() => T0);
  await Promise.all([scrape(0), scrape(0)]);
  await scrape(0.1);
  expect(data.a).toHaveBeenCalledTimes(1);
});

test("a slow check leaves a late source late, and makes no source late", async () => {
  const sources = { late: { sla: "50m" }, due: { sla: "1h" }, fresh: { sla: "9h" } };
  const { scrape, data } = scraped(sources, { wait: "10ms" });
  await scrape(55);
  data.late = data.due = data.fresh = () => new Promise(() => {});
  expect(await scrape(61)).toMatchObject({
    "status{source=late,status=warning}": 1,
    "status{source=due,status=unknown}": 1,
    "status{source=fresh,status=fresh}": 1,
  });
});

test("works with an app's default labels and OpenMetrics", async () => {
  const { registry } = scraped({ 'a"b': { sla: "1h" } });
  registry.setDefaultLabels({ app: "shop" });
  registry.setContentType(Registry.OPENMETRICS_CONTENT_TYPE);
  const text = await registry.metrics();
  expect(text).toContain('freshness_age_seconds{source="a\\"b",app="shop"} 0\n');
  expect(text).toContain('freshness_check_failures_total{source="a\\"b",app="shop"} 0\n');
});

test("tenants are counted by status, and no label names one", async () => {
  const answers = {
    acme: () => T0 + HOUR,
    globex: () => T0,
    initech: () => T0,
    hooli: () => ({ asOf: T0, problem: { reason: "paused" } }),
    nobody: () => null,
  };
  const read = ({ tenant }) => answers[tenant]();
  const { scrape, freshness, clock } = scraped(
    { a: { sla: "1h", perTenant: true, read } },
    { dashboards: { ops: { a: "10m" } } },
    { tenants: () => [] },
  );
  clock.now = T0 + 59 * MINUTE;
  for (const tenant in answers) await freshness.load({ tenant });
  // No page has asked since, so only the scrape can find this load.
  answers.initech = () => T0 + HOUR;
  const samples = await scrape(61);
  expect(samples).toMatchObject({
    "tenants{source=a,status=fresh}": 2,
    "tenants{source=a,status=warning}": 1,
    "tenants{source=a,status=calm}": 1,
    "tenants{source=a,status=unknown}": 0,
    "status{source=a,status=warning}": 1,
    "dashboard_tenants{source=a,dashboard=ops,status=stale}": 1,
  });
  expect(Object.keys(samples).join()).not.toMatch(/acme|globex|initech|hooli|nobody|age_seconds/);
});

test.each(["first-load", "paused"])("%s is neither fresh nor unknown", async (reason) => {
  const { scrape } = scraped({ a: { sla: "1h", read: () => ({ problem: { reason } }) } });
  expect(await scrape(0)).toMatchObject({
    "status{source=a,status=calm}": 1,
    "status{source=a,status=fresh}": 0,
    "status{source=a,status=unknown}": 0,
    [`problem{source=a,reason=${reason}}`]: 1,
  });
});

test("a quiet table ages from its sync, and shows a failed run", async () => {
  const { scrape, load, data } = scraped({
    sync: { sla: "1h" },
    a: { sla: "1h", syncedBy: "sync", quietFor: "5h" },
  });
  load("sync", 196);
  const quiet = await scrape(200);
  expect(quiet).toMatchObject({
    "status{source=a,status=fresh}": 1,
    "age_seconds{source=a}": 240,
    "newest_record_timestamp_seconds{source=a}": T0 / 1000,
    "sync_info{source=a,sync=sync}": 1,
  });
  expect(quiet).not.toHaveProperty(["run_failed{source=a}"]);
  data.sync = { asOf: T0 + 390 * MINUTE, failedAt: T0 + 395 * MINUTE };
  expect(await scrape(400)).toMatchObject({
    "status{source=a,status=stale}": 1,
    "judged_timestamp_seconds{source=a}": (T0 + 5 * HOUR) / 1000,
    "sync_timestamp_seconds{source=a}": (T0 + 390 * MINUTE) / 1000,
    "run_failed{source=a}": 1,
  });
});

test("a want of history is calm, until the source is late itself", async () => {
  const { scrape, load } = scraped({ up: { sla: "1h" }, a: { sla: "2h", dependsOn: ["up"] } });
  load("up", 100);
  expect((await scrape(100))["status{source=a,status=calm}"]).toBe(1);
  expect((await scrape(121))["status{source=a,status=warning}"]).toBe(1);
});

test("series come and go with their sources", async () => {
  const { scrape, freshness } = scraped({ a: { sla: "1h" } });
  await scrape(0);
  runtimeOf(freshness).define({ sources: { b: { sla: "1h", read: () => T0 } } });
  const samples = await scrape(1);
  expect(samples["status{source=b,status=fresh}"]).toBe(1);
  expect(Object.keys(samples).join()).not.toContain("source=a");
});

test("a source is muted for as long as its notice says", async () => {
  const { scrape, freshness } = scraped({ a: { sla: "1h" } }, { store: memory().database });
  await freshness.setup();
  await freshness.setNotice("a", { text: "Moving.", until: T0 + HOUR, mute: true });
  expect((await scrape(59))["muted{source=a}"]).toBe(1);
  expect((await scrape(60))["muted{source=a}"]).toBeUndefined();
});

test("a notifier that fails shows, with the alert that waits for it", async () => {
  const notify = () => Promise.reject(new Error("no route"));
  const { scrape, at } = scraped({ a: { sla: "1h" } }, {}, { notify });
  await at(61);
  const samples = Object.entries(await scrape(63)).map(([name, n]) => [name.split("{")[0], n]);
  expect(Object.fromEntries(samples)).toMatchObject({
    delivery_failing: 1,
    deliveries_waiting: 1,
    delivery_wait_seconds: 120,
    delivery_failures_total: 1,
  });
});
