import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { postgres } from "../../../packages/databases/postgres/index.js";
import { createMonitor } from "../../../packages/monitor/index.js";
import { runtimeOf, storeOf } from "../../../packages/server/runtime.js";
import { receiver } from "../../monitor/support.js";
import { instance, MINUTE } from "../../server/support.js";
import { startPostgres } from "../support/postgres.js";

const PATIENTLY = { timeout: 90_000 };
let server;
beforeAll(async () => void (server = await startPostgres()));
afterAll(() => server?.stop());
beforeEach(() =>
  server.sql(`DROP SCHEMA public CASCADE; CREATE SCHEMA public;
    CREATE TABLE loads AS SELECT now() AS at; CREATE TABLE other AS SELECT now() AS at`),
);

const table = { table: "loads", column: "at" };
const names = (count) => Array.from({ length: count }, (_, at) => `s${at}`);
const setAge = (age) => server.sql(`UPDATE loads SET at = now() - interval '${age}'`);
const waiting = async () => (await server.sql("SELECT id FROM freshness_deliveries")).length;

/** A monitor with a pool of its own, whose store is in the database that it watches. */
async function watch(sources, monitorOptions, options = {}) {
  const pool = new pg.Pool({ connectionString: server.url });
  const database = postgres(pool);
  const all = { database, store: database, sources, now: Date.now, cacheTtl: "0s", ...options };
  const { freshness, errors } = instance(all);
  await freshness.setup();
  const alerts = [];
  const notify = (alert) => void alerts.push(alert);
  const monitor = createMonitor(freshness, { every: "200ms", notify, ...monitorOptions });
  onTestFinished(() => monitor.stop().then(() => pool.end()));
  const told = () =>
    alerts.map(
      ({ kind, incidents }) => `${kind} ${incidents.map(({ source }) => source.id).join()}`,
    );
  return { freshness, monitor, errors, alerts, told };
}

test("a load that stops is told at the first check past its limit", async () => {
  const clock = { now: Date.now() };
  const { monitor, alerts } = await watch(
    { orders: { sla: "10m", ...table } },
    { every: undefined },
    { now: () => clock.now, cacheTtl: undefined },
  );
  const lastLoadMs = clock.now + 20 * MINUTE;
  for (; alerts.length === 0 && clock.now < lastLoadMs + 30 * MINUTE; clock.now += MINUTE) {
    if (clock.now <= lastLoadMs)
      await server.sql(`INSERT INTO loads VALUES ('${new Date(clock.now).toISOString()}')`);
    await monitor.runOnce();
  }
  expect(alerts.map(({ at }) => (Date.parse(at) - lastLoadMs) / MINUTE)).toEqual([11]);
});

test("a locked table delays no other's alert, and raises none of its own", async () => {
  const sources = {
    locked: { sla: "1d", table: "other", column: "at" },
    orders: { sla: "1d", ...table },
  };
  const { monitor, told } = await watch(sources, { confirmAfter: "0s" }, { timeout: "10m" });
  const locker = new pg.Client(server.url);
  await locker.connect();
  onTestFinished(() => locker.end());
  await locker.query("BEGIN; LOCK TABLE other");
  monitor.start();
  await setAge("25 hours");
  await expect.poll(told, PATIENTLY).toEqual(["opened orders"]);
  await locker.query("COMMIT");
  await monitor.runOnce();
  expect(told()).toEqual(["opened orders"]);
});

test("the death of the database that holds the store is one message, and so is its return", async () => {
  const sources = Object.fromEntries(names(3).map((id) => [id, { sla: "1d", ...table }]));
  const { monitor, told, freshness, errors } = await watch(sources, { confirmAfter: "1s" });
  await monitor.runOnce();
  monitor.start();
  await server.kill();
  await expect.poll(told, PATIENTLY).toEqual(["opened s0,s1,s2"]);
  await monitor.stop();
  await server.restart();
  monitor.start();
  await expect.poll(told, PATIENTLY).toEqual(["opened s0,s1,s2", "resolved s0,s1,s2"]);
  await expect
    .poll(async () => (await storeOf(runtimeOf(freshness)).incidents.list({})).incidents, PATIENTLY)
    .toMatchObject(Array(3).fill({ reason: "unreachable", endedAt: expect.any(String) }));
  expect(JSON.stringify(errors)).not.toContain(server.password);
});

test("three monitors send each alert once, in order", async () => {
  const sources = Object.fromEntries(
    names(30).map((id) => [id, { sla: "1d", owner: id, ...table }]),
  );
  const heard = [];
  const notify = ({ source, kind }) => sleep(5).then(() => heard.push([source.id, kind]));
  const monitors = await Promise.all(
    [1, 2, 3].map(() => watch(sources, { notify, confirmAfter: "0s" })),
  );
  for (const { monitor } of monitors) monitor.start();
  for (const [step, age] of ["25 hours", "9 days", "0"].entries()) {
    await setAge(age);
    await expect.poll(() => heard.length, PATIENTLY).toBeGreaterThanOrEqual(30 * (step + 1));
  }
  await Promise.all(monitors.map(({ monitor }) => monitor.stop()));
  for (const id of names(30)) {
    const kinds = heard.filter(([source]) => source === id).map(([, kind]) => kind);
    expect(kinds).toEqual(["opened", "escalated", "resolved"]);
  }
});

async function spawnMonitor(hookUrl, ids, aheadMs) {
  const settings = JSON.stringify({ databaseUrl: server.url, hookUrl, ids, aheadMs });
  const args = ["--import", "jiti/register", `${import.meta.dirname}/monitor-process.ts`, settings];
  const child = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void child.kill("SIGKILL"));
  const exited = once(child, "exit");
  await Promise.race([once(child.stdout, "data"), exited]);
  return { child, exited };
}

test("kill -9 loses no alert, and repeats only the one in flight, under the same id", async () => {
  const ids = names(60);
  await setAge("25 hours");
  let onRequest = () => {};
  const hook = await receiver((response) => {
    onRequest();
    response.end();
  });
  // Before the first check, around the commit, in an unanswered request, and after an answer.
  const moments = [0, 40, 80, "request", 150, "request"];
  for (const [life, moment] of moments.entries()) {
    // Each life starts after the leases of the last have run out.
    const { child, exited } = await spawnMonitor(hook.url, ids, life * MINUTE);
    const kill = () => child.kill("SIGKILL");
    if (moment === "request" && hook.requests.length < ids.length) onRequest = kill;
    else setTimeout(kill, moment === "request" ? 0 : moment);
    await exited;
  }
  const { child, exited } = await spawnMonitor(hook.url, ids, moments.length * MINUTE);
  const distinct = (key) => new Set(hook.requests.map(({ json }) => key(json))).size;
  await expect.poll(() => distinct(({ source }) => source.id), PATIENTLY).toBe(ids.length);
  await expect.poll(waiting, PATIENTLY).toBe(0);
  expect(distinct(({ id }) => id)).toBe(ids.length);
  expect(hook.requests.length).toBeLessThanOrEqual(ids.length + moments.length);

  // Only the monitor keeps this process alive, so it ends by itself once that is stopped.
  expect(child.exitCode).toBeNull();
  child.kill("SIGTERM");
  expect(await exited).toEqual([0, null]);
});
