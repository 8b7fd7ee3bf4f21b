import type { Database } from "../../server/database.js";
import { parseBilled } from "../billing.js";
import { databaseOf, hasMethods, wrongClient } from "../client.js";
import { dialect, IN_UTC } from "./dialect.js";
import { rowSecurity } from "./row-security.js";
import type { Driver } from "./driver.js";
import { isPgPool, pgClientDriver, pgPoolDriver, type PgClient, type PgPool } from "./pg.js";
import { withAnySetting } from "./pg-setting.js";
import { pgliteDriver, type Pglite } from "./pglite.js";
import { postgresJs3Driver } from "./postgres-js-3.js";
import { identifyPool, postgresJsDriver, type PostgresJs } from "./postgres-js.js";

export type PostgresClient = PgPool | PgClient | Pglite | PostgresJs;

export interface PostgresOptions {
  /** Checks as seldom as on an engine that bills by the query, so that the host can sleep. Default false. */
  billed?: boolean | undefined;
}

/**
 * Postgres, through your own `pg` Pool or Client, postgres.js `sql`, or PGlite.
 *
 * @example createFreshness({ database: postgres(pool), sources })
 */
export function postgres(client: PostgresClient, options: PostgresOptions = {}): Database {
  const billed = parseBilled("postgres", options) ?? false;
  const create = (): Database => {
    const driver = driverFor(client, billed);
    return {
      ...dialect,
      ...driver,
      billed,
      probing: "batched",
      rowSecurity,
      inUtc: (sql) => `${IN_UTC};${sql}`,
      async transact(statements, limits) {
        if (statements.length > 0) await driver.query(statements.join("\n;"), limits);
      },
    };
  };
  return databaseOf(client, create, { billed });
}

function driverFor(client: unknown, billed: boolean): Driver {
  if (hasMethods<Pglite>(client, "execProtocol", "isInTransaction")) return pgliteDriver(client);
  if (hasMethods<PostgresJs>(client, "reserve", "unsafe")) {
    // `stats` came with the pool of postgres.js 4.
    const driver = "stats" in client ? postgresJsDriver(client) : postgresJs3Driver(client);
    return { ...driver, identify: (run) => identifyPool(run, client, billed) };
  }
  if (isPgPool(client)) return withAnySetting(client, pgPoolDriver(client, billed));
  if (hasMethods<PgClient>(client, "query", "on") && "escapeLiteral" in client) {
    return pgClientDriver(client);
  }
  throw wrongClient(
    "postgres",
    client,
    "a pg Pool such as new pg.Pool({ connectionString }), a pg Client, postgres.js's sql or a PGlite",
  );
}
