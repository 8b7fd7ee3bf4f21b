import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { Registry } from "prom-client";
import { afterAll, beforeAll, expect, test } from "vitest";
import { registerMetrics } from "../../../packages/insights/prometheus.js";
import { createMonitor } from "../../../packages/monitor/index.js";
import { HOUR, instance, MINUTE } from "../../server/support.js";
import { startPrometheus } from "../support/prometheus.js";
import { findProgram } from "../support/server-process.js";

const shipped = (name) =>
  readFileSync(new URL(`../../../monitoring/${name}`, import.meta.url), "utf8");
const PATIENTLY = { timeout: 60_000, interval: 500 };
const aged = (ageMs) => () => Date.now() - ageMs;

const { freshness } = instance({
  now: Date.now,
  wait: "500ms",
  sources: {
    fine: { sla: "1h", read: () => ({ asOf: Date.now() - MINUTE, failedAt: Date.now() }) },
    quiet: { sla: "1h", read: aged(9 * HOUR), syncedBy: "fine", quietFor: "1d" },
    dry: { sla: "1h", owner: "bi", read: aged(9 * HOUR), syncedBy: "fine", quietFor: "2h" },
    hourly: {
      sla: { warnAfter: "5m", staleAfter: null, cron: "0 * * * *" },
      owner: "bi",
      read: aged(3 * HOUR),
    },
    'old "mart"': { sla: "1h", owner: "finance", read: aged(9 * HOUR) },
    orders: { sla: "1h", owner: "data-eng", read: aged(20 * MINUTE) },
    empty: { sla: "1h", owner: "bi", read: () => null },
    new: { sla: "1h", owner: "bi", read: () => ({ problem: { reason: "first-load" } }) },
    syncs: { sla: "1h", owner: "bi", perTenant: true, read: aged(9 * HOUR) },
    countries: { sla: "none", read: () => null },
  },
  dashboards: { ops: { orders: "15m" } },
});
const registry = new Registry();
registerMetrics(freshness, registry);
const exporter = createServer(async (_, response) => {
  response.setHeader("content-type", registry.contentType).end(await registry.metrics());
});

let prometheus;
beforeAll(async () => {
  for (const tenant of ["acme", "globex"]) await freshness.measure("syncs", { tenant });
  const refuse = () => Promise.reject(new Error("no route"));
  await createMonitor(freshness, { notify: refuse, tenants: () => ["acme", "globex"] }).runOnce();
  await once(exporter.listen(0, "127.0.0.1"), "listening");
  prometheus = await startPrometheus(
    `127.0.0.1:${exporter.address().port}`,
    shipped("prometheus-rules.yml"),
  );
});
afterAll(async () => {
  exporter.close();
  await prometheus?.stop();
});

async function api(path, parameters = {}) {
  const response = await fetch(
    `${prometheus.url}/api/v1/${path}?${new URLSearchParams(parameters).toString()}`,
  );
  const { status, data, error } = await response.json();
  expect(status, error).toBe("success");
  return data;
}

async function activeAlerts() {
  const { alerts } = await api("alerts");
  const lines = alerts.map(({ labels, state, annotations }) =>
    [
      labels.alertname,
      state,
      labels.source ?? labels.job,
      labels.owner,
      annotations.description,
    ].join(" | "),
  );
  return lines.sort();
}

function promtool(args, input = "") {
  const program = findProgram("promtool", "prometheus");
  const run = spawnSync(program, args, { cwd: import.meta.dirname, input, encoding: "utf8" });
  expect(run.status, run.stdout + run.stderr).toBe(0);
}

test("the rules pass their promtool tests", () => promtool(["test", "rules", "rules.test.yml"]));

test("promtool finds no fault in a scrape", async () =>
  promtool(["check", "metrics"], await registry.metrics()));

test("a real scrape fires the rules, with the owner as a label", async () => {
  await expect
    .poll(activeAlerts, PATIENTLY)
    .toEqual([
      expect.stringMatching(/^DataFreshnessUnknown \| pending \| empty \| bi \| .*\(no-rows\)/),
      expect.stringMatching(/^DataLate \| firing \| hourly \| bi \| The load due at \d\d:00 UTC/),
      expect.stringMatching(
        /^DataLate \| firing \| orders \| data-eng \| .*20m.* dashboard ops\.$/,
      ),
      expect.stringMatching(
        /^DataStale \| firing \| dry \| bi \| The last sync failed. Syncs ran, but .* is 9h .* by fine\.$/,
      ),
      expect.stringMatching(/^DataStale \| firing \| old "mart" \| finance \| .*9h/),
      "DataStale | firing | syncs | bi | Tenants past its limit: 2.",
      expect.stringMatching(/^FreshnessDeliveryFailing \| pending /),
    ]);
});

test("every query of the Grafana dashboard has data", async () => {
  const { panels, templating } = JSON.parse(shipped("grafana-dashboard.json"));
  const fill = (expr, source) =>
    expr
      .replaceAll("$source", source)
      .replaceAll(/\$job|\$owner/g, ".*")
      .replaceAll("$__rate_interval", "1m");
  const values = {};
  for (const { title, targets, repeat } of panels) {
    for (const { expr, legendFormat } of targets) {
      const result = async () =>
        (await api("query", { query: fill(expr, repeat ? "orders" : ".*") })).result;
      await expect.poll(result, { ...PATIENTLY, message: title }).not.toEqual([]);
      values[legendFormat] = Number((await result())[0].value[1]);
    }
  }
  expect(values).toMatchObject({
    Fresh: 3,
    Late: 1,
    Stale: 3,
    Unknown: 1,
    "late after": expect.closeTo(3600),
    "stale after": expect.closeTo(5400),
    "late on {{dashboard}} after": expect.closeTo(900),
  });
  for (const { query } of templating.list.filter(({ type }) => type === "query")) {
    const [, selector, label] = /^label_values\((.*), (\w+)\)$/.exec(fill(query, ".*"));
    expect(await api(`label/${label}/values`, { "match[]": selector })).not.toEqual([]);
  }
});

test("an exporter that stops is noticed", async () => {
  exporter.close().closeAllConnections();
  await expect
    .poll(activeAlerts, PATIENTLY)
    .toContainEqual(expect.stringMatching(/^FreshnessExporterGone \| pending \| app /));
});
