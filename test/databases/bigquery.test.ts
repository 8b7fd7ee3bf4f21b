import { inspect } from "node:util";
import { expect, test } from "vitest";
import { bigquery } from "../../packages/databases/bigquery/index.js";
import { identityOf } from "./identity-of.js";
import { startBigQuery, type BigQueryStandIn } from "./stand-ins/bigquery.js";
import { STATEMENTS } from "./stand-ins/warehouse.js";
import { describeCommandLine } from "./suite/command-line.js";
import { BIGQUERY } from "./suite/dialects.js";
import { createTable, freshnessOn, limits, NOON, outcomes, read } from "./suite/engine.js";
import { describeEngine } from "./suite/index.js";
import { testRefusedLogin } from "./suite/login.js";
import { testCancelling, testStatements } from "./suite/statements.js";

const GIB = 1024 ** 3;

let server: BigQueryStandIn;

async function connect() {
  server = await startBigQuery();
  const database = bigquery(server.client(), { dataset: "shop" });
  return { database, sql: server.sql, close: server.close };
}

describeEngine("@google-cloud/bigquery on a stand-in", BIGQUERY, connect, {
  more(engine) {
    const statements = { ...STATEMENTS, running: () => server.running.size };
    const run = (sql) => engine.database.query(sql, limits());
    const events = { events: { column: "happened_at" } };
    describeCommandLine(engine, () => server.url);
    testStatements(engine, statements);
    testCancelling(engine, statements);

    test("labels each job, and limits its time and its bytes", async () => {
      await engine.database.query("SELECT 1", limits({ timeoutMs: 9500 }));
      expect(server.queries.at(-1)).toMatchObject({
        labels: { tool: "freshness-kit" },
        jobTimeoutMs: "9500",
        maximumBytesBilled: `${10 * GIB}`,
        defaultDataset: { datasetId: "shop" },
        useLegacySql: false,
      });
    });

    test("a table over the cap is unknown at no cost, until the cap is raised", async () => {
      await createTable(engine, "huge", { loaded_at: "instant" }, [["2026-06-15 12:00:00"]]);
      server.bytes.set("huge", 11 * GIB);
      const huge = { huge: { column: "loaded_at" } };
      expect(await read(engine.database, huge)).toEqual({ huge: "query-failed" });
      expect(server.queries.at(-1).billedBytes).toBe(0);
      const error = await run("SELECT * FROM huge").catch((error) => error);
      expect(engine.database.fixFor(error)).toContain("raise maximumBytesBilled");
      const raised = bigquery(server.client(), { dataset: "shop", maximumBytesBilled: 12 * GIB });
      expect(await read(raised, huge)).toEqual({ huge: NOON });
    });

    test("a change mark moves with its table, and is null where metadata cannot tell", async () => {
      await createTable(engine, "marked", { n: "integer" });
      await createTable(engine, "streamed", { n: "integer" });
      server.streaming.add("streamed");
      const tables = [
        ["marked"],
        ["acme", "shop", "events"],
        ["us_events"],
        ["streamed"],
        ["absent"],
      ];
      const marks = () => engine.database.changeMarks(tables, limits());
      const before = await marks();
      expect(before).toEqual([expect.any(String), expect.any(String), null, null, null]);
      expect(await marks()).toEqual(before);
      await engine.sql("INSERT INTO marked VALUES (1)");
      const [changed, ...others] = await marks();
      expect(changed).not.toBe(before[0]);
      expect(others).toEqual(before.slice(1));
    });

    test("change marks, the catalog and the identity bill nothing", async () => {
      server.queries.length = 0;
      await engine.database.changeMarks([["events"]], limits());
      await engine.database.catalog.tables(run);
      await engine.database.catalog.columns(run, ["events"]);
      const here = await identityOf(engine.database);
      expect(await identityOf(bigquery(server.client(), { dataset: "other" }))).not.toBe(here);
      expect(server.queries.map(({ billedBytes }) => billedBytes)).toEqual([0, 0]);
    });

    test("without a default dataset, a table must name its own", async () => {
      const database = bigquery(server.client());
      await expect(database.catalog.columns(run, ["events"])).rejects.toThrow("name the dataset");
      expect(await read(database, { "shop.events": { column: "auto" } })).toEqual({
        "shop.events": "2026-06-15T12:30:00.000Z",
      });
    });

    testRefusedLogin(() => bigquery(server.client("expired-token"), { dataset: "shop" }));

    test("a table that requires a partition filter says so, and is read with one", async () => {
      await createTable(engine, "parted", { loaded_at: "instant" }, [["2026-06-15 12:00:00"]]);
      server.partitioned.set("parted", "loaded_at");
      const bare = { table: "parted", column: "loaded_at" };
      const sources = { bare, narrow: { ...bare, where: "loaded_at > TIMESTAMP '2026-06-01'" } };
      const errors = [];
      const onError = ({ message }) => errors.push(message);
      const snapshot = await freshnessOn(engine.database, sources, { onError }).load();
      expect(outcomes(snapshot)).toEqual({ bare: "query-failed", narrow: NOON });
      expect(errors).toEqual([
        expect.stringContaining("Add one on 'loaded_at' to this source's where"),
      ]);
      expect(errors[0]).not.toContain("Grant");
    });

    test("a refused token is unreachable, and is in no error", async () => {
      const database = bigquery(server.client("expired-token"), { dataset: "shop" });
      expect(await read(database, events)).toEqual({ events: "unreachable" });
      const error = await database.changeMarks([["events"]], limits()).catch((error) => error);
      expect(error.message).toContain("Invalid Credentials");
      expect(inspect(error, { depth: null })).not.toContain("expired-token");
    });

    test.each([
      [
        { maximumBytesBilled: "10GB" },
        'maximumBytesBilled: cannot read "10GB"; give a whole number',
      ],
      [{ maximumBytesBilled: 0 }, "maximumBytesBilled: cannot read 0"],
      [{ dataset: "a.b.c" }, 'dataset: cannot read "a.b.c"; try "shop"'],
      [{ datasetId: "shop" }, "datasetId: is not an option"],
      ["shop", "give an object with"],
    ])("refuses the options %j", (options, message) => {
      expect(() => bigquery(server.client(), options as never)).toThrow(message);
    });

    test("refuses a dataset in place of the client", () => {
      expect(() => bigquery(server.client().dataset("shop") as never)).toThrow("new BigQuery()");
    });
  },
});
