import type { Database } from "../../server/database.js";
import { databaseOf, hasMethods, wrongClient } from "../client.js";
import { createBorrow, shareOfPool, type Lease } from "../pool.js";
import { changeMarksThrough } from "./change-marks.js";
import { dialect } from "./dialect.js";
import { execute, withoutSecrets, type SnowflakeConnection } from "./statement.js";

/** The part of a pool from snowflake-sdk's `createPool` that is used. */
interface SnowflakePool {
  readonly max: number;
  acquire(): PromiseLike<SnowflakeConnection>;
  release(connection: never): PromiseLike<void>;
  destroy(connection: never): PromiseLike<void>;
}

export type SnowflakeClient = SnowflakePool | SnowflakeConnection;

/**
 * Snowflake, through your own snowflake-sdk pool, or a connection that is already connected.
 * A pool replaces a session that has expired.
 *
 * @example createFreshness({ database: snowflake(sdk.createPool(options, { max: 4 })), sources })
 */
export function snowflake(client: SnowflakeClient): Database {
  return databaseOf(client, () => {
    const statements = statementsOn(client);
    return {
      ...dialect,
      ...statements,
      billed: true,
      changeMarks: changeMarksThrough(statements.query),
    };
  });
}

function statementsOn(client: unknown): Pick<Database, "query" | "concurrency"> {
  if (hasMethods<SnowflakePool>(client, "acquire", "release", "destroy")) {
    const borrow = createBorrow(() => acquire(client), dialect.classify);
    return {
      concurrency: shareOfPool(client.max),
      query: (sql, limits) => borrow(limits, (connection) => execute(connection, sql, limits)),
    };
  }
  if (hasMethods<SnowflakeConnection & { isUp(): boolean }>(client, "execute", "isUp")) {
    return {
      query(sql, limits) {
        // The app has logged it in.
        limits.onConnected?.();
        return execute(client, sql, limits);
      },
    };
  }
  throw wrongClient("snowflake", client, "snowflake-sdk's createPool(options), or a connection");
}

async function acquire(pool: SnowflakePool): Promise<Lease<SnowflakeConnection>> {
  const connection = await pool.acquire().then(undefined, (error: Error) => {
    throw withoutSecrets(error);
  });
  const giveBack = (how: "release" | "destroy") => () =>
    // It rejects only if the app has closed the pool since.
    void pool[how](connection as never).then(undefined, () => {});
  return { connection, release: giveBack("release"), destroy: giveBack("destroy") };
}
