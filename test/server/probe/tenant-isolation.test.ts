import fc from "fast-check";
import { expect, test } from "vitest";
import { createMonitor } from "../../../packages/monitor/index.js";
import { createHandler } from "../../../packages/server/index.js";
import { HOUR, instance, iso, memory, MINUTE, T0 } from "../support.js";

/** All that is a tenant's carries its mark: its name in text, and its milliseconds in times. */
const TENANTS = [
  { name: "kim-x", markMs: 101 },
  { name: "KIM-X", markMs: 202 },
  { name: "lee' OR ''='", markMs: 303 },
];
const OWN = ["charges", "regions", "exports", "crm"];
const SHARED = ["usage", "rates"];

/** Two replicas of one app, on one database. */
async function createApp(hasStore) {
  const { db, database } = memory(`
    CREATE TABLE charges (org TEXT COLLATE NOCASE, region TEXT, at TEXT);
    CREATE TABLE usage (org TEXT, at TEXT)`);
  for (const { name } of TENANTS) {
    db.prepare("INSERT INTO usage VALUES (?, ?)").run(name, iso(T0 - 9 * HOUR));
  }
  const synced = new Map();
  const clock = { now: T0 };
  const options = {
    name: "app",
    database,
    store: hasStore ? memory().database : undefined,
    cacheTtl: "15s",
    defaults: { sla: "2m" },
    sources: {
      charges: { column: "at", tenantColumn: "org" },
      regions: { table: "charges", column: "at", tenantColumn: "org", by: "region" },
      exports: { perTenant: true },
      crm: { perTenant: true, read: ({ tenant }) => synced.get(tenant)?.() ?? null },
      usage: { column: "at", by: "org" },
      rates: {},
    },
    dashboards: { own: OWN, all: [...OWN, ...SHARED] },
  };
  const replicas = [0, 1].map(() => instance(options, clock).freshness);
  await replicas[0].setup();
  const handlers = replicas.map((freshness) =>
    createHandler(freshness, {
      authorize: () => true,
      tenant: (request) => request.headers.get("x-org"),
    }),
  );
  const monitor = createMonitor(replicas[0], {
    tenants: () => TENANTS.map(({ name }) => name),
    notify: async () => {},
  });

  /** What the tenant is told. */
  async function act({ name: tenant, markMs }, { kind, id, dashboard, replica, ageMinutes }) {
    const freshness = replicas[replica];
    const asOf = iso(clock.now - ageMinutes * MINUTE - 1000 + markMs);
    const notice = { text: `For ${tenant}`, until: iso(clock.now + HOUR + markMs) };
    async function http(method, path, body) {
      const url = `http://localhost/api/freshness${path}`;
      const init = { method, headers: { "x-org": tenant }, body: JSON.stringify(body) };
      const response = await handlers[replica](new Request(url, init));
      return { status: response.status, body: await response.json() };
    }
    const actions = {
      insert() {
        db.prepare("INSERT INTO charges VALUES (?, ?, ?)").run(
          tenant,
          `${tenant} ${replica}`,
          asOf,
        );
      },
      sync: () => void synced.set(tenant, () => ({ asOf, notice })),
      fail: () => void synced.set(tenant, () => Promise.reject(new Error(`${tenant} is down`))),
      load: () => freshness.load({ dashboard, tenant }),
      peek: () => freshness.peek({ dashboard, tenant }),
      measure: () => freshness.measure(id, { tenant }),
      record: () => freshness.record(id, { asOf, tenant }),
      setNotice: () => freshness.setNotice(id, notice, { tenant }),
      getSnapshot: () => http("GET", `?dashboard=${dashboard}&tenant=KIM-X`),
      getDatasets: () => http("GET", `/v1/datasets?dashboard=${dashboard}`),
      getDashboards: () => http("GET", `/v1/dashboards?dashboard=${dashboard}`),
      getDashboard: () => http("GET", `/v1/dashboards/${dashboard}`),
      getDataset: () => http("GET", `/v1/datasets/${id}`),
      getFreshness: () => http("GET", `/v1/datasets/${id}/freshness`),
      getHistory: () => http("GET", `/v1/datasets/${id}/history`),
      postLoad: () => http("POST", `/v1/datasets/${id}/loads`, { asOf }),
      putNotice: () => http("PUT", `/v1/datasets/${id}/notice`, notice),
      putForAll: () => http("PUT", `/v1/datasets/${id}/notice`, { ...notice, allTenants: true }),
      endNotice: () => http("DELETE", `/v1/datasets/${id}/notice`),
    };
    return Promise.resolve(actions[kind]()).catch((error) => ({ error: error.message }));
  }

  async function pass({ seconds, isMonitored }) {
    clock.now += seconds * 1000;
    if (isMonitored) await monitor.runOnce();
  }
  return { act, pass };
}

const KINDS = `insert insert sync fail load peek measure record setNotice getSnapshot getDatasets
  getDashboards getDashboard getDataset getFreshness getHistory postLoad putNotice putForAll endNotice`;

const action = fc
  .record({
    kind: fc.constantFrom(...KINDS.split(/\s+/)),
    id: fc.constantFrom(...OWN, ...SHARED),
    replica: fc.constantFrom(0, 1),
    ageMinutes: fc.constantFrom(0, 1, 9),
  })
  .map((one) => ({ ...one, dashboard: OWN.includes(one.id) ? "own" : "all" }));

/** The tenants act at once, and then time passes: in all, too little for one to be dropped as idle. */
const step = fc.record({
  actions: fc.tuple(...TENANTS.map(() => action)),
  seconds: fc.constantFrom(0, 0, 20, 100),
  isMonitored: fc.constantFrom(false, false, true),
});

test.each([
  ["with a store", true],
  ["without a store", false],
])("nothing of one tenant reaches another, %s", { timeout: 60_000 }, async (_, hasStore) => {
  let ownMarks = 0;
  const property = fc.asyncProperty(
    fc.array(step, { minLength: 15, maxLength: 30 }),
    fc.nat(TENANTS.length - 1),
    async (steps, chosen) => {
      const [crowded, alone] = [await createApp(hasStore), await createApp(hasStore)];
      for (const { actions, ...time } of steps) {
        const answers = await Promise.all(TENANTS.map((one, at) => crowded.act(one, actions[at])));
        for (const [at, answer] of answers.entries()) {
          const text = JSON.stringify(answer ?? null);
          const marked = TENANTS.filter(
            ({ name, markMs }) => text.includes(name) || text.includes(`.${markMs}Z`),
          );
          expect(
            marked.filter((one) => one !== TENANTS[at]),
            text,
          ).toEqual([]);
          expect(answer?.status).not.toBe(500);
          ownMarks += marked.length;
        }
        // What carries no mark, such as a status or a revision, must be as if the others did not exist.
        const expected = await alone.act(TENANTS[chosen], actions[chosen]);
        if (actions[chosen].dashboard === "own") expect(answers[chosen]).toEqual(expected);
        await Promise.all([crowded.pass(time), alone.pass(time)]);
      }
    },
  );
  await fc.assert(property, { seed: 13, numRuns: hasStore ? 6 : 12, endOnFailure: true });
  expect(ownMarks).toBeGreaterThan(50);
});
