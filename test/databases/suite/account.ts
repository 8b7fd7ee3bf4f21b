import { Connector } from "../../../packages/cli/connect/connector.js";
import { quoteTable } from "../../../packages/server/database.js";
import { BIGQUERY, CLICKHOUSE, REDSHIFT, SNOWFLAKE } from "./dialects.js";
import { limits, type Connected } from "./engine.js";

export const ACCOUNT_DIALECTS = {
  snowflake: SNOWFLAKE,
  bigquery: BIGQUERY,
  clickhouse: CLICKHOUSE,
  redshift: REDSHIFT,
};

/** Opens a URL as the command line would. Its schema must be empty, and is left empty. */
export async function openAccount(url: string): Promise<Connected> {
  const context = { host: { env: process.env }, terminal: { conceal() {} } };
  const connector = new Connector(context as never, process.cwd());
  const database = await connector.connect(url, ["FRESHNESS_TEST_URL"]);
  const run = (sql: string) => database.query(sql, limits());
  if ((await database.catalog.tables(run)).length > 0) {
    await connector.close();
    throw new Error("FRESHNESS_TEST_URL must name an empty schema: the tests drop all its tables");
  }
  const schemaDrops: string[] = [];
  return {
    database,
    async sql(text) {
      await run(text);
      const [, kind, name] = /^CREATE (SCHEMA|DATABASE) (.*)/.exec(text) ?? [];
      if (kind) schemaDrops.push(`DROP ${kind} ${name}${kind === "SCHEMA" ? " CASCADE" : ""}`);
    },
    async close() {
      const tables = await database.catalog.tables(run);
      for (const { name, isView } of tables.toSorted((a, b) => +b.isView - +a.isView)) {
        const kind = isView && database.engine !== "clickhouse" ? "VIEW" : "TABLE";
        await run(`DROP ${kind} ${quoteTable(database, name)}`);
      }
      for (const drop of schemaDrops) await run(drop);
      await connector.close();
    },
  };
}
