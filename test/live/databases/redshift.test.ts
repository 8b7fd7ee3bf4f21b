import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { postgres } from "../../../packages/databases/postgres/index.js";
import { redshift } from "../../../packages/databases/redshift/index.js";
import { describeCommandLine } from "../../databases/suite/command-line.js";
import { REDSHIFT } from "../../databases/suite/dialects.js";
import { freshnessOn, limits, NOON, read } from "../../databases/suite/engine.js";
import { describeEngine } from "../../databases/suite/index.js";
import { testRefusedLogin } from "../../databases/suite/login.js";
import { testStatements } from "../../databases/suite/statements.js";
import { startRedshift, type RedshiftStandIn } from "../support/redshift.js";

let server: RedshiftStandIn;

const createPool = (max: number) =>
  new pg.Pool({ connectionString: server.url.replace("redshift", "postgres"), max });

async function connect() {
  server = await startRedshift();
  const pool = createPool(8);
  return { database: redshift(pool), sql: server.sql, close: () => pool.end().then(server.stop) };
}

describeEngine("pg on a stand-in for Redshift", REDSHIFT, connect, {
  more(engine) {
    const events = { events: { column: "happened_at" } };
    const single = () => {
      const pool = createPool(1);
      onTestFinished(() => pool.end());
      return pool;
    };

    describeCommandLine(engine, () => server.url);
    testStatements(engine, {
      endless: "SELECT pg_sleep(600)",
      numbers: (count) => `SELECT generate_series(0, ${count - 1})`,
      running: async () =>
        (await server.sql("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'")).length,
    });

    testRefusedLogin(() => {
      const connectionString = server.url.replace("redshift", "postgres");
      return redshift(
        new pg.Pool({ connectionString: connectionString.replace("s3cret", "wrong") }),
      );
    });

    test("the stand-in refuses the Postgres engine", async () => {
      await expect(postgres(single()).query("SELECT 1", limits())).rejects.toThrow(
        "Redshift lacks",
      );
    });

    test("does not commit a transaction that the app has left open on a connection", async () => {
      const pool = single();
      await pool.query("BEGIN; CREATE TABLE half_done (n int)");
      const check = redshift(pool).query("SELECT 1", limits());
      expect(await check.catch((error) => redshift(pool).classify(error))).toBe("locked");
      await pool.query("ROLLBACK");
      expect(await server.sql("SELECT 1 FROM pg_class WHERE relname = 'half_done'")).toEqual([]);
    });

    test("tags a statement, and leaves no setting or transaction behind, even after an error", async () => {
      const pool = single();
      const settings =
        "SELECT current_setting('query_group'), current_setting('statement_timeout')";
      expect(await redshift(pool).query(settings, limits())).toEqual([["freshness-kit", "1min"]]);
      await expect(redshift(pool).query("SELECT =", limits())).rejects.toThrow("syntax");
      expect((await pool.query({ text: settings, rowMode: "array" })).rows).toEqual([["", "0"]]);
      const open = "SELECT 1 FROM pg_stat_activity WHERE state LIKE 'idle in%'";
      expect(await server.sql(open)).toEqual([]);
    });

    test("groups by a boolean", async () => {
      await server.sql(`CREATE TABLE flagged (is_test boolean, at timestamptz);
        INSERT INTO flagged VALUES (true, '2026-06-15 11:00Z'), (false, '${NOON}'), (NULL, '2026-06-15 13:00Z')`);
      const all = { table: "flagged", column: "at", by: "is_test" };
      const sources = { all, real: { ...all, expectGroups: ["false"] } };
      const snapshot = await freshnessOn(engine.database, sources).load();
      expect(snapshot.sources.map(({ groups }) => groups?.oldest.map(({ key }) => key))).toEqual([
        ["true", "false", null],
        ["false"],
      ]);
    });

    test("reads a table by its database, schema and name", async () => {
      const it = { table: "postgres.public.events", column: "auto" };
      expect(await read(engine.database, { it })).toEqual({ it: "2026-06-15T12:30:00.000Z" });
    });

    test("first loads that are recorded at once leave one row, though no key is enforced", async () => {
      const [sources, options] = [{ orders: {} }, { logTable: "raced_log" }];
      const writers = [1, 2, 3, 4].map(() => freshnessOn(engine.database, sources, options));
      await writers[0].setup();
      await Promise.all(writers.map((writer) => writer.record("orders", { asOf: NOON })));
      expect(await server.sql("SELECT table_name FROM raced_log")).toHaveLength(1);
    });

    test("its change marks are unknown, and cost no query", async () => {
      server.messages.length = 0;
      expect(engine.database.billed).toBe(true);
      expect(server.messages).toEqual([]);
    });

    test("recovers after the server has closed its connections", async () => {
      await server.sql(
        `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
         WHERE pid <> pg_backend_pid() AND backend_type = 'client backend'`,
      );
      await expect.poll(() => read(engine.database, events)).toEqual({ events: NOON });
    });
  },
});
