import type { Database, Row, StatementLimits } from "../../server/database.js";
import { parseBilled, TAG } from "../billing.js";
import { databaseOf, hasMethods, ignoreErrorEvent, wrongClient } from "../client.js";
import { createBorrow, shareOfPool } from "../pool.js";
import { acquire, ask, hasHooks, type PgClient, type PgPool } from "../postgres/pg.js";
import { wholeMs } from "../waiting.js";
import { dialect } from "./dialect.js";

/** The part of `pg.Pool` that is used. */
export interface RedshiftPool extends PgPool {
  readonly options: {
    max?: number | undefined;
    host?: string | undefined;
    connectionString?: string | undefined;
  };
  listenerCount(event: "connect"): number;
}

export interface RedshiftOptions {
  /**
   * Whether each query costs money, as on Redshift Serverless, so that checks are made seldom.
   * Default: true, unless the pool's host is that of a provisioned cluster.
   */
  billed?: boolean | undefined;
}

const CLUSTER_HOST = /\.redshift\.amazonaws\.com\b/;
const AWS_HOST = /\.redshift(-serverless)?\.amazonaws\.com\b/;

/**
 * Amazon Redshift, through your own `pg` Pool.
 *
 * @example createFreshness({ database: redshift(new pg.Pool({ connectionString })), sources })
 */
export function redshift(pool: RedshiftPool, options: RedshiftOptions = {}): Database {
  if (!hasMethods<RedshiftPool>(pool, "connect", "on") || !("totalCount" in pool)) {
    throw wrongClient("redshift", pool, "a pg Pool such as new pg.Pool({ connectionString })");
  }
  const billed = parseBilled("redshift", options) ?? !CLUSTER_HOST.test(addressOf(pool));
  const create = (): Database => {
    pool.on("error", ignoreErrorEvent);
    const borrow = createBorrow(() => acquire(pool), dialect.classify);
    return {
      ...dialect,
      billed,
      ...identityOf(pool),
      concurrency: shareOfPool(pool.options.max),
      query: (sql, limits) => borrow(limits, (connection) => send(connection, sql, limits)),
    };
  };
  return databaseOf(pool, create, { billed });
}

function addressOf({ options }: RedshiftPool): string {
  return options.connectionString ?? options.host ?? "";
}

/**
 * Redshift Serverless bills any query, so this comes from the pool's options. They say enough only
 * if the host is not a tunnel, which could lead anywhere, and no hook can change the search path.
 */
function identityOf(pool: RedshiftPool): Pick<Database, "identify"> {
  const given = pool.options as Record<string, unknown>;
  if (!AWS_HOST.test(addressOf(pool)) || hasHooks(pool)) {
    return {};
  }
  const url = URL.parse(addressOf(pool));
  const { host, port, database, user, options } = given;
  const inUrl = url && [
    url.host,
    url.pathname,
    url.username,
    ["host", "port", "user", "options"].map((name) => url.searchParams.get(name)),
  ];
  // Without a user or a database, pg takes them from the environment.
  if (!(url?.username || user) || !(url?.pathname.slice(1) || database)) return {};
  return { identify: async () => JSON.stringify([host, port, database, user, options, inUrl]) };
}

/**
 * Redshift comes from Postgres 8, which starts the timer when a message arrives. So the limit goes
 * in a message before the statement's, and a transaction holds the two together.
 */
async function send(
  connection: PgClient,
  sql: string,
  { timeoutMs }: StatementLimits,
): Promise<Row[]> {
  try {
    await ask(
      connection,
      `BEGIN; SET LOCAL statement_timeout TO ${wholeMs(timeoutMs)};
       SET LOCAL query_group TO '${TAG}'; SET LOCAL datestyle TO 'ISO, MDY'`,
    );
    const rows = await ask(connection, sql);
    await ask(connection, "COMMIT");
    return rows;
  } catch (error) {
    // An open transaction is billed for as long as it lasts. A broken connection is closed instead.
    if (dialect.classify(error) !== "unreachable") await ask(connection, "ROLLBACK");
    throw error;
  }
}
