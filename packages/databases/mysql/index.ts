import type { Database } from "../../server/database.js";
import { databaseOf, hasMethods, wrongClient } from "../client.js";
import { createBorrow, shareOfPool, type Lease } from "../pool.js";
import { retryWhileLocked, untilAborted } from "../waiting.js";
import { send, type Connection } from "./connection.js";
import { classify, dialect } from "./dialect.js";
import { identify } from "./identity.js";

/** A pool or connection of `mysql2` or `mysql2/promise`. */
export interface MysqlClient {
  query(sql: string): unknown;
  execute(sql: string): unknown;
}

interface PooledConnection extends Connection {
  release(): void;
  destroy(): void;
  stream?: { destroy(): void };
}

interface Pool {
  config?: { connectionLimit?: number };
  listenerCount?(event: string): number;
  getConnection(callback: (error: Error | null, connection: PooledConnection) => void): void;
}

/**
 * MySQL or MariaDB, through your own mysql2 pool or connection.
 *
 * @example createFreshness({ database: mysql(pool), sources })
 */
export function mysql(client: MysqlClient): Database {
  const inner = unwrap(client);
  return databaseOf(inner, () => ({
    ...dialect,
    // A UNION would hide whether a value is a TIMESTAMP or a DATETIME.
    probing: "single",
    ...("getConnection" in inner ? onPool(inner) : onConnection(inner)),
  }));
}

/** The promise wrappers are made anew by each `.promise()`; what they wrap is the same. */
function unwrap(client: unknown): Pool | Connection {
  const { pool, connection } = Object(client) as { pool?: unknown; connection?: unknown };
  const inner = pool ?? connection ?? client;
  if (hasMethods<Pool>(inner, "getConnection")) return inner;
  if (hasMethods<Connection & MysqlClient>(inner, "query", "execute", "on")) return inner;
  throw wrongClient("mysql", client, "a mysql2 pool such as createPool(url), or a connection");
}

type Statements = Pick<Database, "query" | "concurrency" | "identify">;

function onPool(pool: Pool): Statements {
  const borrow = createBorrow(() => acquire(pool), classify);
  const isHeard = (event: string): boolean => pool.listenerCount?.(event) !== 0;
  return {
    // A listener may set any variable, as the app may on a single connection.
    identify: async (run) => (["connection", "acquire"].some(isHeard) ? null : identify(run)),
    // A limit of zero is none.
    concurrency: shareOfPool(pool.config?.connectionLimit || undefined),
    query: (sql, limits) => borrow(limits, (connection) => send(connection, sql, limits, false)),
  };
}

function onConnection(connection: Connection): Statements {
  return {
    concurrency: 1,
    query: (sql, limits) =>
      retryWhileLocked(
        () => untilAborted(send(connection, sql, limits, true), limits.signal),
        classify,
        limits,
      ),
  };
}

function acquire(pool: Pool): Promise<Lease<Connection>> {
  return new Promise((resolve, reject) => {
    pool.getConnection((error, connection) => {
      if (error) return reject(error);
      resolve({
        connection,
        release: () => connection.release(),
        destroy() {
          connection.destroy();
          // That only half-closes the socket, which a silent server would keep open.
          connection.stream?.destroy();
        },
      });
    });
  });
}
