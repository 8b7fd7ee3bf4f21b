import { execFile } from "node:child_process";
import { once } from "node:events";
import { truncateSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { promisify } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { runOnDuckdb } from "./duckdb.js";
import { ago, eventually, outcomes, receiver, shop, workspace } from "./support.js";

const QUICK = "serve: { reloadEvery: 50ms }\n";

function manifest(hoursByTable: Record<string, number>, more = {}, adapter = "sqlite") {
  const sources = Object.entries(hoursByTable).map(([name, count]) => [
    `source.shop.raw.${name}`,
    {
      name,
      source_name: "raw",
      schema: "main",
      identifier: name,
      loaded_at_field: "updated_at",
      freshness: { warn_after: { count, period: "hour" } },
      // An owner's second alert would wait to be grouped with others.
      meta: { owner: name },
      ...more,
    },
  ]);
  return JSON.stringify({
    metadata: {
      dbt_schema_version: "https://schemas.getdbt.com/dbt/manifest/v12.json",
      adapter_type: adapter,
    },
    sources: Object.fromEntries(sources),
    exposures: { "exposure.shop.sales": { name: "sales" } },
    parent_map: { "exposure.shop.sales": sources.map(([id]) => id) },
  });
}

describe("dbt", () => {
  test("gives sources and dashboards, to which the file can add", async () => {
    const { cli, write } = shop();
    write("dbt/target/manifest.json", manifest({ orders: 2, late: 2 }));
    write(
      "freshness.yml",
      "database: sqlite:app.db\ndbt: dbt\nsources: { late: { sla: 5h, owner: ops } }",
    );
    const { stdout } = await cli("check --json --dashboard sales");
    expect(outcomes(stdout)).toEqual({ orders: "fresh", late: "fresh" });
    expect(JSON.parse(stdout).sources[1].owner).toBe("ops");
  });

  test.each(["'o.parquet'", "read_parquet('o.parquet')", '"lake"."main"."orders"'])(
    "reads what dbt-duckdb names %s",
    async (relation_name) => {
      const { cli, path } = workspace({
        "freshness.yml": "database: duckdb:lake.duckdb\ndbt: { manifest: m.json, lineage: true }",
        "m.json": manifest({ orders: 2 }, { relation_name }, "duckdb"),
      });
      await runOnDuckdb(
        path("lake.duckdb"),
        `CREATE TABLE orders AS SELECT now() AS updated_at; COPY orders TO '${path("o.parquet")}'`,
      );
      expect(outcomes((await cli("check --json")).stdout)).toEqual({ orders: "fresh" });
    },
  );

  test("needs no database with dbt's own results", async () => {
    const { cli } = workspace({
      "freshness.yml": "dbt: { manifest: manifest.json, results: sources.json }",
      "manifest.json": manifest({ orders: 2, late: 2 }),
      "sources.json": JSON.stringify({
        metadata: { dbt_schema_version: "https://schemas.getdbt.com/dbt/sources/v3.json" },
        results: [
          { unique_id: "source.shop.raw.orders", max_loaded_at: ago(3), snapshotted_at: ago(1) },
        ],
      }),
    });
    expect(outcomes((await cli("check --json")).stdout)).toEqual({
      orders: "warning",
      late: "no-record",
    });
  });

  test.each([
    ["missing.json", "there is no file"],
    ["sources.yml", "this is a sources.yml; give"],
    ["half.json", "is dbt still writing it?"],
    ["edited.json", "sources.source.shop.raw.orders.name: is missing"],
  ])("refuses %s with its line", async (name, advice) => {
    const { cli } = workspace({
      "freshness.yml": `database: sqlite:app.db\ndbt: ${name}`,
      "sources.yml": "version: 2\nsources:\n  - name: raw",
      "half.json": '{"metadata": {',
      "edited.json": manifest({ orders: 2 }, { name: undefined }),
    });
    const { code, stderr } = await cli("check");
    expect([code, stderr]).toEqual([2, expect.stringContaining(advice)]);
    expect(stderr).toContain("freshness.yml:2: dbt: ");
  });

  test("serve takes a new manifest and outlasts a broken one, with its readings and no repeated alert", async () => {
    const hook = await receiver();
    const { write, serve } = shop();
    write("m.json", manifest({ orders: 2, old: 2 }));
    write(
      "freshness.yml",
      `database: sqlite:app.db\ncacheTtl: 1h\ndbt: m.json\n${QUICK}monitor: { every: 100ms, notify: { webhook: "${hook.url}" } }`,
    );
    const { json, output, stop } = await serve();
    await eventually(() => expect(hook.heard()).toEqual(["opened old"]));
    const before = (await json("/api/freshness")).sources;

    write("m.json", '{"metadata": ');
    await eventually(() => expect(output.stderr).toContain("Keeping the last sources"));
    expect((await json("/api/freshness")).sources).toEqual(before);

    write("m.json", manifest({ orders: 2, old: 2, late: 2 }));
    await eventually(() => expect(hook.heard()).toContain("opened late"));
    expect((await json("/api/freshness?dashboard=sales")).sources.slice(0, 2)).toEqual(before);
    await stop();
    expect(hook.heard()).toEqual(["opened late", "opened old"]);
    expect(output.stdout.match(/Reloaded/g)).toHaveLength(1);
  });
});

describe("discover", () => {
  const CONFIG = "database: duckdb:shop.duckdb\ndiscover: true\ndashboards: { sales: [orders] }\n";
  const comment = (line: string) => `COMMENT ON TABLE orders IS 'All orders.\n${line}'`;
  const ORDERS = `CREATE TABLE orders AS SELECT TIMESTAMPTZ '${ago(1)}' AS loaded_at; ${comment("freshness: sla=2h column=loaded_at")}`;

  test("is unknown, and never fresh, while the tables cannot be listed", async () => {
    const { code, stdout } = await workspace({ "freshness.yml": CONFIG }).cli("check --json");
    expect([code, outcomes(stdout)]).toEqual([
      1,
      { discover: "unreachable", orders: "not-configured" },
    ]);
  });

  test("keeps two schemas apart by a prefix, and asks for one where names clash", async () => {
    const { cli, path, write } = workspace({
      "freshness.yml": "database: duckdb:shop.duckdb\ndiscover: [main, eu]",
    });
    await runOnDuckdb(path("shop.duckdb"), `${ORDERS}; CREATE SCHEMA eu; USE eu; ${ORDERS}`);
    expect(await cli("check")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("prefix"),
    });
    write(
      "freshness.yml",
      "database: duckdb:shop.duckdb\ndiscover: [main, { schema: eu, prefix: eu. }]",
    );
    expect(outcomes((await cli("check --json")).stdout)).toEqual({
      orders: "fresh",
      "eu.orders": "fresh",
    });
  });

  test("init leaves a table that declares its limit to discover", async () => {
    const { cli, path } = workspace();
    await runOnDuckdb(path("shop.duckdb"), ORDERS);
    await cli("init duckdb:shop.duckdb");
    expect((await cli("check")).stdout).toMatch(/fresh +orders +\d+ minutes ago +2 hours /);
  });

  test("a table that loses its comment stays unknown, across a restart, until it is retired", async () => {
    const { serve, cli, path } = workspace({
      "freshness.yml": `database: duckdb:shop.duckdb\ndiscover: true\n${QUICK}sources: { orders: { minRows: 1 } }`,
    });
    const sql = (text: string) => runOnDuckdb(path("shop.duckdb"), text);
    await sql(`${ORDERS}; CREATE TABLE stock AS SELECT TIMESTAMPTZ '${ago(9)}' AS loaded_at;
      COMMENT ON TABLE stock IS 'freshness: sla=2h owner=ops'`);
    const sees = ({ json }, expected: object) =>
      eventually(async () => expect(outcomes(await json("/api/freshness"))).toEqual(expected));
    const LOST = { orders: "fresh", stock: "not-configured" };

    const first = await serve();
    await sees(first, { orders: "fresh", stock: "stale" });
    expect((await cli("retire stock")).stderr).toContain("take the freshness line out");
    await sql(
      "CREATE TABLE copy AS FROM stock; DROP TABLE stock; ALTER TABLE copy RENAME TO stock",
    );
    await sees(first, LOST);
    await first.stop();
    expect(outcomes((await cli("check --json")).stdout)).toEqual(LOST);

    const second = await serve();
    await sees(second, LOST);
    expect(await second.json("/api/freshness?sources=stock")).toMatchObject({
      status: "unknown",
      sources: [{ owner: "ops" }],
    });
    expect((await cli("retire stok")).stderr).toContain('did you mean "stock"?');
    expect(await cli("retire stock")).toMatchObject({ code: 0 });
    await sees(second, { orders: "fresh" });
  });

  test("a comment's dependsOn names its neighbours without the prefix, and the file's sources too", async () => {
    const { cli, path } = workspace({
      "freshness.yml": `database: duckdb:shop.duckdb\ndiscover: { prefix: shop. }
sources: { api: { sla: 2h, table: orders, column: loaded_at } }`,
    });
    await runOnDuckdb(
      path("shop.duckdb"),
      `${ORDERS}; CREATE TABLE mart AS SELECT now() AS loaded_at; CREATE TABLE odd AS FROM mart;
       COMMENT ON TABLE mart IS 'freshness: sla=2h dependsOn=orders,api';
       COMMENT ON TABLE odd IS 'freshness: sla=2h dependsOn=nothing'`,
    );
    expect(outcomes((await cli("check --json")).stdout)).toMatchObject({
      "shop.mart": "fresh",
      "shop.odd": "not-configured",
    });
  });

  test("a comment's syncedBy does too, and a sync that is gone stops no server", async () => {
    const { cli, serve, path } = workspace({
      "freshness.yml": `database: duckdb:shop.duckdb\nreplicas: [duckdb:shop.duckdb]\ndiscover: { prefix: shop. }
sources: { own: { sla: 2h, table: refunds, column: loaded_at, syncedBy: shop.orders, quietFor: 7d } }`,
    });
    await runOnDuckdb(
      path("shop.duckdb"),
      `${ORDERS}; CREATE TABLE refunds AS SELECT TIMESTAMPTZ '${ago(72)}' AS loaded_at;
       COMMENT ON TABLE refunds IS 'freshness: sla=2h syncedBy=orders quietFor=never'`,
    );
    expect(outcomes((await cli("check --json")).stdout)).toEqual({
      "shop.orders": "fresh",
      "shop.refunds": "fresh",
      own: "fresh",
    });
    await runOnDuckdb(path("shop.duckdb"), comment("No limit."));
    const { json } = await serve();
    await eventually(async () =>
      expect(outcomes(await json("/api/freshness"))).toMatchObject({
        "shop.orders": "not-configured",
        own: "stale",
      }),
    );
  });

  test("two configs in one folder do not miss each other's tables", async () => {
    const { cli, serve, path } = workspace({
      "freshness.yml": "database: duckdb:shop.duckdb\ndiscover: true",
      "staging.yml": "database: duckdb:staging.duckdb\ndiscover: true",
    });
    await runOnDuckdb(path("shop.duckdb"), ORDERS);
    await runOnDuckdb(path("staging.duckdb"), ORDERS.replaceAll("orders", "trial"));
    await (await serve({}, "--config staging.yml")).stop();
    expect(outcomes((await cli("check --json")).stdout)).toEqual({ orders: "fresh" });
  });

  test("serve starts before its database, and follows each change of a comment", async () => {
    const { serve, path } = workspace({
      "freshness.yml": `${CONFIG}${QUICK}monitor: { mute: [absent, { sources: [later] }] }`,
    });
    const { json, output } = await serve();
    async function after(sql: string, expected: object) {
      await runOnDuckdb(path("shop.duckdb"), sql);
      await eventually(async () =>
        expect((await json("/api/freshness?dashboard=sales")).sources[0]).toMatchObject(expected),
      );
    }
    expect((await json("/api/freshness")).status).toBe("unknown");
    await after(ORDERS, { status: "fresh" });
    await eventually(async () => expect((await json("/api/freshness")).status).toBe("fresh"));
    await after(comment("freshness: sla=10m column=loaded_at owner=ops"), {
      status: "stale",
      owner: "ops",
    });
    await after(comment("freshness: sla=5x"), { problem: { reason: "not-configured" } });
    await eventually(() => expect(output.stderr).toContain('cannot read "5x"'));
    await after(comment("No limit."), {
      status: "unknown",
      problem: { meaning: expect.stringContaining("at present") },
    });
  });
});

test("a pipeline can write its DuckDB file at any moment, and is seen while it holds it", async () => {
  const { serve, path } = workspace({
    "freshness.yml":
      "database: duckdb:shop.duckdb\ncacheTtl: 0s\nmonitor: { every: 10ms }\nsources: { t: { sla: 2h, column: loaded_at } }",
  });
  await runOnDuckdb(
    path("shop.duckdb"),
    `CREATE TABLE t AS SELECT TIMESTAMPTZ '${ago(9)}' AS loaded_at`,
  );
  const { json } = await serve();
  const seen = (status) =>
    eventually(async () => expect((await json("/api/freshness")).status).toBe(status));
  await seen("stale");

  // Another process, since DuckDB's lock holds only between processes.
  const script = `const { DuckDBInstance } = require("@duckdb/node-api");
    (async () => {
      for (let round = 1; round <= 20; round++) {
        const instance = await DuckDBInstance.create(process.argv[1]);
        const connection = await instance.connect();
        await connection.run("INSERT INTO t SELECT now() - INTERVAL " + (round < 20 ? 8 : 0) + " HOUR");
        if (round === 20) await require("node:stream/consumers").text(process.stdin);
        connection.closeSync();
        instance.closeSync();
      }
    })();`;
  const pipeline = promisify(execFile)(process.execPath, ["-e", script, path("shop.duckdb")]);
  await Promise.race([pipeline, seen("fresh")]).finally(() => pipeline.child.stdin!.end());
  await expect(pipeline).resolves.toMatchObject({ stderr: "" });
});

test("a DuckDB file that is too large to copy is read in place, and is free again after the check", async () => {
  const { serve, path } = workspace({
    "freshness.yml": "database: duckdb:big.duckdb\nsources: { t: { sla: 2h, column: loaded_at } }",
  });
  await runOnDuckdb(path("big.duckdb"), "CREATE TABLE t AS SELECT now() AS loaded_at");
  truncateSync(path("big.duckdb"), 1.5 * 1024 ** 3);
  const { json } = await serve();
  await eventually(async () => expect((await json("/api/freshness")).status).toBe("fresh"));
  const script = 'require("@duckdb/node-api").DuckDBInstance.create(process.argv[1])';
  await expect(
    promisify(execFile)(process.execPath, ["-e", script, path("big.duckdb")]),
  ).resolves.toMatchObject({ stderr: "" });
});

test("DuckDB in memory reads Parquet files by paths that start at the config", async () => {
  const { cli, path } = workspace({
    "freshness.yml": `database: "duckdb::memory:"\nsources: { t: { sla: 2h, query: "SELECT max(t) FROM 'part-*.parquet'" } }`,
  });
  await runOnDuckdb(":memory:", `COPY (SELECT now() AS t) TO '${path("part-1.parquet")}'`);
  expect(outcomes((await cli("check --json")).stdout)).toEqual({ t: "fresh" });
});

test("serve starts although the database that it must list never answers", async () => {
  const silent = createServer((socket) => socket.on("error", () => {}).unref()).listen(
    0,
    "127.0.0.1",
  );
  await once(silent, "listening");
  onTestFinished(() => void silent.close());
  const { port } = silent.address() as AddressInfo;
  const { json } = await workspace({
    "freshness.yml": `database: postgres://app@127.0.0.1:${port}/app\ndiscover: true`,
  }).serve();
  expect(outcomes(await json("/api/freshness"))).toEqual({ discover: "unreachable" });
}, 20_000);
