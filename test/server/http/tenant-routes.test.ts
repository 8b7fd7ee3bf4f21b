import { describe, expect, test, vi } from "vitest";
import { createHandler } from "../../../packages/server/index.js";
import { call, openapi } from "./openapi.js";
import { HOUR, instance, iso, memory, T0 } from "../support.js";

const fromHeader = (request) => request.headers.get("x-org");

async function api(options = {}) {
  const { database } = memory(`CREATE TABLE charges (org TEXT, at TEXT);
    INSERT INTO charges VALUES ('acme', '${iso(T0 - HOUR)}'), ('globex', '${iso(T0 - 9 * HOUR)}')`);
  const made = instance({
    database,
    store: memory().database,
    defaults: { sla: "2h", owner: "data-eng" },
    sources: {
      charges: { column: "at", tenantColumn: "org" },
      exports: { perTenant: true },
      rates: {},
    },
    dashboards: { billing: ["charges"] },
  });
  await made.freshness.setup();
  database.statements.length = 0;
  const authorize = () => true;
  const handler = createHandler(made.freshness, { authorize, tenant: fromHeader, ...options });
  const operator = createHandler(made.freshness, { authorize });
  const send = (to, org) => (method, target, body) =>
    call(to, target, { method, headers: org ? { "x-org": org } : {}, body: JSON.stringify(body) });
  const noticeOf = async (tenant, id) =>
    (await made.freshness.load({ sources: id, tenant })).sources[0].notice?.text;
  return { ...made, database, noticeOf, as: (org) => send(handler, org), operator: send(operator) };
}

const OPERATIONS = Object.entries(openapi.paths).flatMap(([path, methods]) =>
  Object.keys(methods).map((method) => [
    method.toUpperCase(),
    path.replace("dashboards/{id}", "dashboards/billing").replace("{id}", "charges"),
  ]),
);

describe.each(OPERATIONS)("%s %s", (method, path) => {
  test("gives authorize the tenant of the app's function, whatever the query says", async () => {
    const authorize = vi.fn(() => false);
    const { as } = await api({ authorize });
    expect((await as("acme")(method, `${path}?tenant=globex`)).status).toBe(403);
    expect(authorize.mock.calls[0][1].tenant).toBe("acme");
  });

  test("is refused where that function throws, and its words stay on the server", async () => {
    const authorize = vi.fn(() => true);
    const tenant = () => Promise.reject(new Error("session table gone"));
    const { as, errors, database } = await api({ authorize, tenant });
    const answer = await as("acme")(method, path);
    expect([answer.status, JSON.stringify(answer).includes("session")]).toEqual([403, false]);
    expect(errors[0].message).toContain("session table gone");
    expect([authorize.mock.calls, database.statements]).toEqual([[], []]);
  });
});

test.each([
  [{ public: true, tenant: fromHeader }, "public: cannot go with tenant"],
  [{ tenant: fromHeader }, "authorize: is missing"],
  [{ authorize: () => true, tenant: "acme" }, "tenant: cannot read"],
])("a handler does not start with %j", (options, message) => {
  expect(() => createHandler(instance({ sources: {} }).freshness, options)).toThrow(message);
});

test("each tenant reads its own rows on every route, and no owner", async () => {
  const { as } = await api();
  for (const [org, status] of Object.entries({ acme: "fresh", globex: "stale" })) {
    const get = async (path) => (await as(org)("GET", path)).body;
    const source = { status, owner: null };
    expect(await get("?dashboard=billing&tenant=acme")).toMatchObject({
      tenant: org,
      sources: [source],
    });
    expect((await get("/v1/datasets/charges")).freshness).toMatchObject(source);
    expect((await get("/v1/datasets/charges/freshness")).freshness).toMatchObject(source);
    expect((await get("/v1/datasets")).datasets[0].freshness).toMatchObject(source);
    expect((await get("/v1/dashboards")).dashboards).toMatchObject([{ status }]);
    expect(await get("/v1/datasets/charges/history")).toMatchObject({
      tenant: org,
      readings: [{ status }],
    });
    expect(await get("/v1/dashboards/billing")).toMatchObject({ status });
  }
});

test.each([null, undefined, "", 1.5, {}])("a tenant of %j reads no rows", async (given) => {
  const { as, database } = await api({ tenant: () => given });
  const { body } = await as()("GET", "?dashboard=billing");
  expect(body.sources).toMatchObject([
    { asOf: null, owner: null, problem: { reason: "no-tenant" } },
  ]);
  expect((await as()("GET", "/v1/datasets/charges/history")).body.error.code).toBe("no-tenant");
  expect(database.statements).toEqual([]);
});

describe("a posted load", () => {
  const load = { asOf: iso(T0) };

  test("is the caller's alone", async () => {
    const { as } = await api();
    expect((await as("acme")("POST", "/v1/datasets/exports/loads", load)).status).toBe(200);
    const statusFor = async (org) => (await as(org)("GET", "?sources=exports")).body.status;
    expect([await statusFor("acme"), await statusFor("globex")]).toEqual(["fresh", "unknown"]);
  });

  test.each([
    ["acme", "exports", { ...load, tenant: "globex" }, "bad-load"],
    [undefined, "exports", load, "no-tenant"],
    ["acme", "rates", load, "shared"],
    [undefined, "rates", load, "shared"],
  ])("from %s to %s is refused (%#)", async (org, id, body, code) => {
    const { as, database } = await api();
    expect((await as(org)("POST", `/v1/datasets/${id}/loads`, body)).body.error.code).toBe(code);
    expect(database.statements).toEqual([]);
  });

  test("cannot name a tenant on a handler that has none", async () => {
    const { operator, database } = await api();
    const body = { ...load, tenant: "acme" };
    expect((await operator("POST", "/v1/datasets/exports/loads", body)).status).toBe(403);
    expect(database.statements).toEqual([]);
  });
});

describe("a notice", () => {
  const [RATES, CHARGES] = ["/v1/datasets/rates/notice", "/v1/datasets/charges/notice"];

  test("is set and ended by an operator, and changes no status", async () => {
    const { operator, noticeOf } = await api();
    const notice = { text: "Outage", url: "/status", until: iso(T0 + HOUR) };
    expect((await operator("PUT", RATES, { ...notice, mute: true })).body.freshness).toMatchObject({
      status: "unknown",
      notice,
    });
    expect(await noticeOf("acme", "rates")).toBe("Outage");
    expect((await operator("DELETE", RATES)).body.freshness.notice).toBeUndefined();
    expect(await noticeOf("acme", "rates")).toBeUndefined();
  });

  test("of a tenant is seen by that tenant alone", async () => {
    const { as, noticeOf } = await api();
    await as("acme")("PUT", CHARGES, { text: "Reconnect" });
    await as("globex")("DELETE", CHARGES);
    expect(await noticeOf("acme", "charges")).toBe("Reconnect");
    expect(await noticeOf("globex", "charges")).toBeUndefined();
  });

  test.each(["acme", undefined])("that others see cannot be set or ended by %s", async (org) => {
    const { as, operator, noticeOf } = await api();
    await operator("PUT", RATES, { text: "Ours" });
    await operator("PUT", CHARGES, { text: "Ours", allTenants: true });
    const text = "Theirs";
    const answers = [
      await as(org)("PUT", RATES, { text }),
      await as(org)("PUT", CHARGES, { text, allTenants: true }),
      await as(org)("PUT", CHARGES, { text, tenant: "globex" }),
      await as(org)("DELETE", RATES),
      await as(org)("DELETE", `${CHARGES}?allTenants=true`),
    ];
    expect(answers.map(({ status }) => status)).toEqual([403, 403, 422, 403, 403]);
    await as(org)("DELETE", CHARGES);
    expect(await noticeOf("globex", "rates")).toBe("Ours");
    expect(await noticeOf("globex", "charges")).toBe("Ours");

    await operator("DELETE", `${CHARGES}?allTenants=true`);
    expect(await noticeOf("globex", "charges")).toBeUndefined();
  });

  test.each([
    [{}, "text: is missing"],
    [null, "cannot read null"],
    [{ text: "a", mute: true }, "until: is missing"],
    [{ text: "a", until: iso(T0 - HOUR) }, "has passed"],
    [{ text: "a", url: "ftp://example.com" }, "url: cannot read"],
    [{ text: "a", allTenants: "yes" }, "use true or false"],
  ])("is refused as %j", async (body, message) => {
    expect(await (await api()).operator("PUT", RATES, body)).toMatchObject({
      status: 422,
      body: { error: { code: "bad-notice", message: expect.stringContaining(message) } },
    });
  });

  test("needs a store", async () => {
    const { freshness } = instance({ sources: { rates: { sla: "2h", read: () => null } } });
    const handler = createHandler(freshness, { authorize: () => true });
    const { body } = await call(handler, RATES, { method: "PUT", body: '{"text": "a"}' });
    expect(body.error.code).toBe("no-store");
  });
});
