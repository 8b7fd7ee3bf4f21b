import { describe, expect, test, vi } from "vitest";
import { createHandler } from "../../../packages/server/index.js";
import { call, openapi } from "./openapi.js";
import { HOUR, instance, iso, manualRead, memory, MINUTE, T0 } from "../support.js";

async function api(options = { authorize: () => true }) {
  const { database } =
    memory(`CREATE TABLE orders (at TEXT, landed TEXT); CREATE TABLE people (birth_date TEXT);
    INSERT INTO orders VALUES ('2026-06-15 11:00', '2026-06-15 11:05')`);
  const config = {
    database,
    store: memory().database,
    sources: {
      orders: { sla: "2h", column: "at", loadedAtColumn: "landed" },
      inventory: {
        sla: { cron: "0 6 * * *", timeZone: "Europe/Berlin", warnAfter: "1h", businessHours: {} },
      },
      people: { sla: "none", column: "auto" },
      "fx rates/注文": { sla: "1d", read: () => "2026-06-15" },
    },
    dashboards: { sales: ["orders", "inventory"], ops: { orders: "15m" } },
  };
  const made = instance(config);
  await made.freshness.setup();
  database.statements.length = 0;
  const handler = createHandler(made.freshness, options);
  const get = (target) => call(handler, target);
  const post = (id, body, headers = {}) =>
    call(handler, `/v1/datasets/${id}/loads`, { method: "POST", body, headers });
  return { ...made, config, database, handler, get, post };
}

describe("the snapshot route", () => {
  test.each([
    ["", undefined],
    ["/?dashboard=ops&_=123", { dashboard: "ops" }],
    ["?sources=inventory,+orders,", { sources: ["inventory", "orders"] }],
    ["?sources=people&sources=orders", { sources: ["people", "orders"] }],
    ["?sources=", { sources: [] }],
    ["?dashboard=typo", { dashboard: "typo" }],
  ])("gives for %j what the loader gives", async (target, scope) => {
    const { get, freshness } = await api({ public: true });
    expect(await get(target)).toEqual({ status: 200, body: await freshness.load(scope) });
  });

  test("keeps what a request names out of SQL", async () => {
    const { get, database } = await api();
    const { body } = await get(`?sources=${encodeURIComponent("x'; DROP TABLE orders; --")}`);
    expect(body.sources[0].problem.reason).toBe("not-configured");
    expect(database.statements).toEqual([]);
  });

  test("answers unknown, without the driver's words, while the database is down", async () => {
    const { get, database } = await api();
    database.failure = () => Promise.reject(new Error("db.internal refused"));
    const answer = await get("?dashboard=sales");
    expect(answer).toMatchObject({ status: 200, body: { status: "unknown" } });
    expect(JSON.stringify(answer)).not.toContain("db.internal");
  });

  test.each([
    ["?dashboard=ops&sources=orders", 400, "bad-scope"],
    [`?sources=${"a,".repeat(1001)}`, 400, "too-many-ids"],
    [`?sources=${"a".repeat(201)}`, 422, "malformed-id"],
  ])("refuses a bad query (%#)", async (target, status, code) => {
    expect(await (await api()).get(target)).toMatchObject({ status, body: { error: { code } } });
  });

  test("hands a check that outlives the request to waitUntil, as a method of its context", async () => {
    const { calls, read } = manualRead();
    const { freshness } = instance({ wait: "0s", sources: { slow: { sla: "2h", read } } });
    const context = {
      kept: [],
      waitUntil(work) {
        this.kept.push(work);
      },
    };
    const handler = createHandler(freshness, { public: true });
    const response = await handler(new Request("http://localhost/api/freshness"), context);
    expect((await response.json()).sources[0].problem.reason).toBe("checking");

    expect(context.kept).toHaveLength(1);
    calls[0].resolve(iso(T0));
    await Promise.all(context.kept as Promise<unknown>[]);
    expect((await freshness.peek()).status).toBe("fresh");
  });

  test("takes the second argument that Next.js gives", async () => {
    const { handler } = await api();
    const request = new Request("http://localhost/api/freshness");
    expect((await handler(request, { params: Promise.resolve({}) })).status).toBe(200);
  });

  test.each([
    ["GET", "/fresh", 200],
    ["HEAD", "/fresh/", 200],
    ["DELETE", "/fresh", 405],
    ["GET", "/freshness", 404],
    ["GET", "/fresh/v2", 404],
    ["GET", "/", 404],
    ["GET", "/fresh/v1/datasets/orders/loads", 405],
  ])("under a basePath, %s %s is %i", async (method, path, status) => {
    const { handler } = await api({ basePath: "/fresh/", public: true });
    expect((await handler(new Request(`http://localhost${path}`, { method }))).status).toBe(status);
  });
});

describe("the dataset routes", () => {
  test("cost a source nothing, and claim no reading that was not taken", async () => {
    const { get, database } = await api({ public: true });
    const unread = {
      status: "UNKNOWN",
      asOf: null,
      asOfSource: null,
      asOfMeasuredAt: null,
      lastLoadedSource: null,
    };
    expect((await get("/v1/datasets")).body.datasets).toMatchObject([
      unread,
      unread,
      unread,
      unread,
    ]);
    expect((await get("/v1/datasets/orders")).body).toMatchObject(unread);
    expect((await get("/v1/dashboards/sales")).body).toMatchObject({
      status: "unknown",
      datasets: [unread, unread],
    });
    expect((await get("/v1/dashboards?sources=orders")).body.dashboards).toMatchObject([
      { id: "ops", status: "unknown" },
    ]);
    // The store may ask which database this is, to find its own readings.
    expect(database.statements.join()).not.toMatch(/orders|people|freshness_log/);
  });

  test("measure, and leave the reading for the cheap routes of any instance", async () => {
    const { get, config } = await api();
    const reading = {
      status: "MEASURED",
      asOf: iso(T0 - HOUR),
      asOfMeasuredAt: iso(T0),
      lastLoadedAt: iso(T0 - 55 * MINUTE),
      lastLoadedSource: "loaded_at_column",
      refresh: { kind: "unscheduled", nextAt: null },
    };
    expect((await get("/v1/datasets/orders/freshness")).body).toMatchObject({
      ...reading,
      asOfSource: "column_max",
    });

    const other = createHandler(instance(config, { now: T0 + MINUTE }).freshness, { public: true });
    expect((await call(other, "/v1/dashboards/ops")).body).toMatchObject({
      status: "stale",
      worst: "orders",
      datasets: [{ ...reading, asOfSource: "probed_column_max" }],
    });
  });

  test("do not call a failed measurement MEASURED", async () => {
    const { get, database } = await api();
    await get("/v1/datasets/orders/freshness");
    database.failure = () => Promise.reject(new Error("down"));
    expect((await get("/v1/datasets/orders/freshness")).body).toMatchObject({
      status: "UNKNOWN",
      asOf: iso(T0 - HOUR),
      asOfSource: "probed_column_max",
    });
  });

  test("describe each kind of source", async () => {
    const { get } = await api();
    expect((await get("/v1/datasets/people/freshness")).body).toMatchObject({
      status: "NO_TIME_COLUMN",
      refresh: { kind: "never" },
    });
    expect(
      (await get(`/v1/datasets/${encodeURIComponent("fx rates/注文")}/freshness`)).body,
    ).toMatchObject({
      asOfSource: "custom",
      lastLoadedAt: null,
    });
    expect((await get("/v1/datasets/inventory")).body.refresh).toMatchObject({
      kind: "scheduled",
      nextAt: "2026-06-16T04:00:00.000Z",
    });
  });

  test.each([
    ["/v1/datasets/nope/freshness", 404],
    ["/v1/datasets/nope", 404],
    ["/v1/datasets?sources=nope", 404],
    ["/v1/dashboards/nope", 404],
    ["/v1/datasets/a,b/freshness", 422],
    ["/v1/datasets/%00/freshness", 422],
    ["/v1/datasets/%E0%A4", 422],
  ])("answer %s with %i", async (target, status) => {
    expect((await (await api()).get(target)).status).toBe(status);
  });
});

test.each([
  ["", "/"],
  ["/", "/v1/datasets"],
  ["/daten/größe", "/daten/größe"],
  ["/a%20b", "/a%20b/v1/dashboards/"],
])("a basePath of %j serves %s", async (basePath, path) => {
  const { handler } = await api({ basePath, public: true });
  expect((await handler(new Request(`http://localhost${path}`))).status).toBe(200);
});

describe("posting a load", () => {
  test("writes the log and shows in the next snapshot", async () => {
    const { get, post } = await api();
    await get("?sources=inventory");
    expect((await post("inventory", '\uFEFF{"asOf": "2026-06-15 11:30"}\r\n')).body).toMatchObject({
      status: "MEASURED",
      asOfSource: "freshness_log",
      lastLoadedAt: iso(T0),
      lastLoadedSource: "freshness_log",
    });
    expect((await get("?sources=inventory")).body.status).toBe("fresh");
  });

  test("needs no body for a probed source", async () => {
    expect((await (await api()).post("orders")).body.asOfSource).toBe("column_max");
  });

  test.each([
    ["{asOf: 1}", {}, 400, "not JSON"],
    ["{}", {}, 422, "asOf: is missing"],
    ["[]", {}, 422, "cannot read a list"],
    ['{"as_of": "2026-06-15"}', {}, 422, 'did you mean "asOf"'],
    ['{"asOf": "2099-01-01"}', {}, 422, "future"],
    [" ".repeat(16_385), {}, 413, "over 16384 bytes"],
    ['{"asOf": "2026-06-15"}', { origin: "https://other.example.com" }, 415, "application/json"],
  ])("refuses a bad body (%#)", async (body, headers, status, message) => {
    const { post, database } = await api();
    expect(await post("inventory", body, headers)).toMatchObject({
      status,
      body: { error: { message: expect.stringContaining(message) } },
    });
    expect(database.statements).toEqual([]);
  });

  test("says to try again when the log cannot be written", async () => {
    const { post, database, errors } = await api();
    database.failure = () => Promise.reject(new Error("db.internal refused"));
    const answer = await post("inventory", '{"asOf": "2026-06-15"}');
    expect(answer.status).toBe(503);
    expect(
      [JSON.stringify(answer), errors[0].message].map((text) => text.includes("db.internal")),
    ).toEqual([false, true]);
  });
});

describe("authorize", () => {
  const operations = Object.entries(openapi.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => [
      method.toUpperCase(),
      path.replace("dashboards/{id}", "dashboards/ops").replace("{id}", "orders"),
      operation["x-action"],
    ]),
  );

  test.each(operations)(
    "is asked before %s %s, which is closed without it unless it is %s",
    async (method, path, action) => {
      const authorize = vi.fn(async () => "yes");
      const guarded = await api({ authorize });
      expect((await call(guarded.handler, path, { method })).status).toBe(403);
      expect(authorize).toHaveBeenCalledWith(expect.any(Request), {
        action,
        sources: expect.arrayContaining(["orders"]),
        tenant: null,
      });
      expect(guarded.database.statements).toEqual([]);

      const { status, body } = await call((await api({ public: true })).handler, path, { method });
      expect([status, body.error?.message]).toEqual(
        action === "read" ? [200, undefined] : [403, expect.stringContaining("pass authorize")],
      );
    },
  );

  test.each([undefined, {}, { public: false }, { basePath: "/fresh" }])(
    "or public: true must be chosen, and the error for %j says how",
    (options) => {
      const { freshness } = instance({ sources: {} });
      expect(() => createHandler(freshness, options)).toThrow(
        /^authorize: is missing; pass \{ authorize.* or \{ public: true \}/,
      );
    },
  );

  test("cannot go with public: true, which would seem to let readers past it", () => {
    const { freshness } = instance({ sources: {} });
    expect(() => createHandler(freshness, { public: true, authorize: () => false })).toThrow(
      "public: cannot go with authorize",
    );
  });

  test("that throws a Response, as some frameworks do, still gets an answer", async () => {
    const { handler } = await api({ authorize: () => Promise.reject(new Response("sign in")) });
    expect((await handler(new Request("http://localhost/api/freshness"))).status).toBe(500);
  });

  test("that throws lets nothing through, and its words stay on the server", async () => {
    const { handler, errors } = await api({
      authorize: () => Promise.reject(new Error("session table gone")),
    });
    const response = await handler(new Request("http://localhost/api/freshness"));
    expect([response.status, (await response.text()).includes("session")]).toEqual([500, false]);
    expect(errors[0].message).toContain("session table gone");
  });
});
