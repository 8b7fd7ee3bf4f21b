import { PGlite } from "@electric-sql/pglite";
import { afterAll, expect, test } from "vitest";
import { postgres } from "../../../../packages/databases/postgres/index.js";
import { fromDbt } from "../../../../packages/server/importers/dbt/index.js";
import { HOUR, instance, iso, T0 } from "../../support.js";
import { exposure, limit, manifest, metadata, model, source, UNSET } from "./project.js";

const pglite = new PGlite();
afterAll(() => pglite.close());
const databaseNames = {
  warehouse: (await pglite.query("SELECT current_database() AS name")).rows[0].name,
};
await pglite.exec(`CREATE SCHEMA raw;
  CREATE TABLE raw.orders (loaded_at timestamp, region text);
  INSERT INTO raw.orders VALUES ('2026-06-15 11:30', 'eu'), ('2026-06-15 10:30', 'us');
  CREATE VIEW raw."Odd.""Name" AS SELECT * FROM raw.orders;
  CREATE TABLE raw.revenue AS SELECT timestamptz '2026-06-13 12:00Z' AS updated_at`);

const start = (project, options = {}) =>
  instance({
    database: postgres(pglite),
    wait: "20s",
    ...fromDbt(project, { databaseNames, ...options }),
  });
const load = (project, scope) => start(project).freshness.load(scope);
const only = async (node) => (await load(manifest([node]))).sources[0];
const EU = iso(T0 - HOUR / 2);
const US = iso(T0 - 1.5 * HOUR);
const filtered = { warn_after: limit(1), filter: "region = 'us' -- only there" };

test.each([
  ["a field", {}, EU],
  ["a field that is SQL", { loaded_at_field: "LOADED_AT - interval '1 hour'" }, US],
  ["a filter", { freshness: filtered }, US],
  [
    "a query, to which no filter applies",
    {
      freshness: filtered,
      loaded_at_field: null,
      loaded_at_query: "select max(loaded_at) from {{ this }}",
    },
    EU,
  ],
  [
    "settings under config, without nulls",
    {
      freshness: undefined,
      loaded_at_field: undefined,
      config: { freshness: filtered, loaded_at_field: "loaded_at" },
    },
    US,
  ],
  ["prose in meta.freshness", { meta: { freshness: "daily" } }, EU],
  ["a team's own keys in meta.freshness", { meta: { freshness: { tier: "gold", slo: 99 } } }, EU],
  ["a team's own grade under sla", { meta: { freshness: { sla: "gold" } } }, EU],
  ["a flag in meta.freshness", { meta: { freshness: true } }, EU],
  [
    "a team's keys beside ours",
    { meta: { freshness: { tier: "gold", where: "region = 'us'" } } },
    US,
  ],
  [
    "the parts of this",
    {
      loaded_at_query:
        "select max(loaded_at) from {{ this.database }}.{{this.schema}}.{{ this.identifier }}",
    },
    EU,
  ],
  ["groups in meta", { meta: { freshness: { by: "region", expect_groups: ["eu", "us"] } } }, US],
  ["a least number of rows in meta", { meta: { freshness: { min_rows: 2 } } }, US],
  ["quoted names", { relation_name: '"warehouse"."raw"."Odd.""Name"' }, EU],
  ["unquoted names", { relation_name: "Warehouse.RAW.Orders" }, EU],
  [
    "no relation_name",
    { relation_name: null, identifier: "ORDERS", quoting: { identifier: false } },
    EU,
  ],
])("probes a source with %s", async (_, overrides, asOf) => {
  expect(await only(source("orders", overrides))).toMatchObject({
    id: "orders",
    asOf,
    hasSla: true,
  });
});

test.each([null, undefined, { warn_after: UNSET, error_after: UNSET, filter: null }])(
  "a source with freshness %j has no SLA",
  async (freshness) => {
    expect(await only(source("orders", { freshness }))).toMatchObject({ hasSla: false, asOf: EU });
  },
);

test.each([
  [{ loaded_at_field: null }, "no loaded_at_field"],
  [{ loaded_at_query: "select {{ var('at') }}" }, "Jinja"],
  [{ meta: { freshness: { staleAfter: "5h" } } }, "staleAfter: is not an option"],
  [{ meta: { freshness: { dependsOn: ["nowhere"] } } }, '"nowhere" is not a source'],
  [{ meta: { freshness: { dependsOn: ["orders"] } } }, "cycle"],
  [{ meta: { freshness: { warn_after: 5 } } }, "warnAfter: cannot read 5"],
  [{ freshness: { error_after: [1, "hour"] } }, "staleAfter: cannot read a list"],
  [{ meta: { freshness: "5x" } }, 'sla: cannot read "5x"'],
  [{ meta: { freshness: { sla: "1h", colum: "at" } } }, 'did you mean "column"'],
])("a source with %j is unknown and says why", async (overrides, cause) => {
  const { only: read, errors } = start(manifest([source("orders", overrides)]));
  const orders = await read("orders");
  expect(orders).toMatchObject({ status: "unknown", hasSla: true });
  expect(errors[0].message).toContain(cause);
  expect(JSON.stringify(orders)).not.toMatch(/dbt|fix/);
});

test("a limit of 9999 days is never", async () => {
  const never = limit(9999, "day");
  const under = (freshness) => only(source("orders", { freshness }));
  expect(await under({ warn_after: limit(1), error_after: never })).toMatchObject({
    status: "fresh",
    warnAt: iso(T0 + HOUR / 2),
    staleAt: null,
  });
  expect(await under({ error_after: never })).toMatchObject({ hasSla: false, asOf: EU });
});

test("a table of the same name in the connection's database does not pass for another's", async () => {
  const elsewhere = source("orders", { database: "lake", relation_name: '"lake"."raw"."orders"' });
  const { only: read, errors } = start(manifest([elsewhere]));
  expect(await read("orders")).toMatchObject({ status: "unknown", asOf: null });
  expect(errors[0].message).toMatch(/database lake.*databaseNames/);
});

test("a tenant's rows are picked by a column or by the table's name", async () => {
  await pglite.exec("CREATE VIEW raw.orders_us AS SELECT * FROM raw.orders WHERE region = 'us'");
  const project = manifest([
    source("orders", { meta: { freshness: { tenant_column: "region" } } }),
    source("own", { meta: { freshness: { table: "raw.orders_{tenant}" } } }),
  ]);
  expect((await load(project, { tenant: "us" })).sources).toMatchObject([
    { asOf: US },
    { asOf: US },
  ]);
});

test("lineage leads to the nearest nodes that have a limit", () => {
  const [orders, rates] = [source("orders"), source("rates", { freshness: null })];
  const own = source("own", { meta: { freshness: { tenantColumn: "region" } } });
  const staging = model("staging", [orders, rates, own]);
  const revenue = model("revenue", [staging], { meta: { freshness: "26h" } });
  const board = model("board", [revenue], { meta: { freshness: { sla: "2d", dependsOn: "api" } } });
  const project = manifest([orders, rates, own, staging, revenue, board]);
  const beside = { api: { sla: "1h", read: () => T0 } };
  const { sources } = fromDbt(project, { lineage: true, beside });
  expect([sources.revenue.dependsOn, sources.board.dependsOn]).toEqual([
    ["orders"],
    ["api", "revenue"],
  ]);
  expect(() =>
    instance({ database: postgres(pglite), sources: { ...sources, ...beside } }),
  ).not.toThrow();
  expect(fromDbt(project).sources.revenue.dependsOn).toBeUndefined();
});

test("meta can give a source a schedule", async () => {
  const meta = { freshness: { sla: { cron: "0 16 * * 1-5", warnAfter: "1h" } } };
  expect((await only(source("orders", { meta }))).dueAt).toBe(iso(T0 + 4 * HOUR));
});

test.each([
  { meta: { freshness: "26h" } },
  { config: { meta: { freshness: { sla: "26h", column: "updated_at" } } } },
  { meta: { freshness: { error_after: limit(1, "day"), loaded_at_field: "updated_at" } } },
  { config: { freshness: { error_after: limit(1, "day") }, loaded_at_field: "updated_at" } },
])("a fresh source can feed a stale mart, declared as %j", async (declared) => {
  const orders = source("orders");
  const staging = model("staging", [orders], { config: { freshness: { build_after: limit(1) } } });
  const revenue = model("revenue", [staging], declared);
  const project = manifest([
    orders,
    source("unused"),
    staging,
    revenue,
    exposure("sales", [revenue, staging]),
  ]);
  for (const parent_map of [project.parent_map, null]) {
    expect(await load({ ...project, parent_map }, { dashboard: "sales" })).toMatchObject({
      worst: "revenue",
      sources: [
        { id: "orders", status: "fresh" },
        { id: "revenue", status: "stale" },
      ],
    });
  }
});

test("ids are qualified only where names clash, and disabled nodes are left out", () => {
  const nodes = [
    source("orders"),
    source("orders", { source_name: "shopify" }),
    model("orders", [], { meta: { freshness: "1h" } }),
    source("refunds"),
    source("old", { config: { enabled: false } }),
  ];
  expect(Object.keys(fromDbt(manifest(nodes)).sources)).toEqual([
    "raw.orders",
    "shopify.orders",
    "refunds",
    "shop.orders",
  ]);
});

test("tables keep their database", () => {
  const other = source("refunds", { database: "lake", relation_name: "`lake`.`raw`.`orders`" });
  const { sources } = fromDbt(manifest([source("orders"), other]));
  expect([sources.orders.table, sources.refunds.table]).toEqual([
    ["warehouse", "raw", "orders"],
    ["lake", "raw", "orders"],
  ]);
});

test.each([
  [{ meta: { owner: "payments" }, source_meta: { owner: "platform" } }, "payments"],
  [{ source_meta: { owner: "@platform" } }, "@platform"],
  [{ config: { meta: { owner: ["payments@example.com"] } } }, "payments"],
  [{ meta: { owner: { name: "Payments <pay@example.com>" } } }, "Payments"],
  [{ group: "finance" }, "fin-ops"],
  [{}, undefined],
])("the owner in %j is %s", (overrides, owner) => {
  const groups = {
    "group.shop.finance": {
      name: "finance",
      owner: { name: null, email: ["fin-ops@example.com"] },
    },
  };
  expect(fromDbt(manifest([source("orders", overrides)], { groups })).sources.orders.owner).toBe(
    owner,
  );
});

test.each([
  [{ version: 2, sources: [{ name: "raw" }] }, "a sources.yml"],
  ["version: 2\nsources:\n  - name: raw", "a sources.yml"],
  ["target/manifest.json", "unparsed text"],
  [{ metadata: metadata("sources", 3), results: [] }, "sources.json"],
  [{ metadata: metadata("run-results", 6) }, "run_results.json"],
  [{ metadata: metadata("catalog", 1), nodes: {}, sources: {} }, "catalog.json"],
  [undefined, "no dbt artifact"],
])("the wrong file gets the name of the right one (%#)", (artifact, kind) => {
  expect(() => fromDbt(artifact)).toThrow(`this is ${kind}; give the parsed target/manifest.json`);
});

test("follows a lineage 10,000 models deep", () => {
  const nodes = [source("orders")];
  for (let at = 0; at < 10_000; at++) nodes.push(model(`m${at}`, nodes.slice(-2)));
  const project = manifest([...nodes, exposure("sales", nodes.slice(-1))], {
    metadata: metadata("manifest", 9),
  });
  expect(fromDbt(project).dashboards).toEqual({ sales: ["orders"] });
});

test.each([
  [{ name: undefined }, "name: is missing"],
  [{ name: 7 }, "name: cannot read 7"],
  [{ relation_name: ["raw", "orders"] }, "relation_name: cannot read a list"],
  [{ relation_name: null, schema: 7 }, "schema: cannot read 7"],
  [{ freshness: "1h" }, 'freshness: cannot read "1h"'],
  [{ meta: "owner" }, 'meta: cannot read "owner"'],
  [{ config: { enabled: "false" } }, 'config.enabled: cannot read "false"'],
])("a node with %j, which dbt never writes, is refused by its place", (overrides, cause) => {
  expect(() => fromDbt(manifest([source("orders", overrides)]))).toThrow(
    `manifest.sources.source.shop.raw.orders.${cause}; this is not as dbt writes it`,
  );
});

test.each([
  [{ nodes: { "model.shop.a": null } }, "manifest.nodes.model.shop.a: is empty"],
  [{ sources: [] }, "manifest.sources: cannot read a list"],
  [{ exposures: { "exposure.shop.a": {} } }, "manifest.exposures.exposure.shop.a.name: is missing"],
  [{ parent_map: { "model.shop.a": 7 } }, "manifest.parent_map.model.shop.a: cannot read 7"],
])("a manifest with %j is refused by its place", (overrides, cause) => {
  expect(() => fromDbt(manifest([], overrides))).toThrow(cause);
});

test("a model's own config may use dbt's words for something else", () => {
  const custom = model("staging", [], { config: { freshness: "daily", loaded_at_field: 7 } });
  expect(Object.keys(fromDbt(manifest([source("orders"), custom])).sources)).toEqual(["orders"]);
});
