import type { Database, Row, StatementLimits } from "../../server/database.js";
import { parseBilled, TAG } from "../billing.js";
import { databaseOf, wrongClient } from "../client.js";
import { parametersOf } from "../postgres/pg-options.js";
import { ask, isPgPool, onPool, type PgClient, type PgPool } from "../postgres/pg.js";
import { wholeMs } from "../waiting.js";
import { dialect } from "./dialect.js";

/** The part of `pg.Pool` that is used. */
export interface RedshiftPool extends PgPool {
  readonly options: {
    max?: number | undefined;
    host?: string | undefined;
    connectionString?: string | undefined;
  };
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
  if (!isPgPool(pool)) {
    throw wrongClient("redshift", pool, "a pg Pool such as new pg.Pool({ connectionString })");
  }
  const billed = parseBilled("redshift", options) ?? !CLUSTER_HOST.test(addressOf(pool));
  const identify = async (): Promise<string | null> => identityOf(pool);
  const create = (): Database => ({ ...dialect, ...onPool(pool, send), billed, identify });
  return databaseOf(pool, create, { billed });
}

function addressOf({ options }: RedshiftPool): string {
  return options.connectionString ?? options.host ?? "";
}

/**
 * Redshift Serverless bills any query, so this comes from the pool's options. They say enough only
 * if the host is not a tunnel, which could lead anywhere, and no hook can change the search path.
 */
function identityOf(pool: RedshiftPool): string | null {
  const resolved = parametersOf(pool);
  if (!resolved || !AWS_HOST.test(addressOf(pool))) return null;
  const url = URL.parse(addressOf(pool));
  const { host, port, database, user, options } = pool.options as Record<string, unknown>;
  const inUrl = url && [
    url.host,
    url.pathname,
    url.username,
    ["host", "port", "user", "options"].map((name) => url.searchParams.get(name)),
  ];
  if (!(url?.username || user) || !(url?.pathname.slice(1) || database)) return null;
  // A store's rows of an earlier schema are known by the first line. The second covers the environment.
  return [
    JSON.stringify([host, port, database, user, options, inUrl]),
    JSON.stringify([resolved.port, resolved.database, resolved.user, resolved.options]),
  ].join("\n");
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
