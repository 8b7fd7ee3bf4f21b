import type { Database } from "../../server/database.js";
import { databaseOf, hasMethods, wrongClient } from "../client.js";
import { ormEngine, type Orm } from "../sql/orm.js";
import { createDropGuard } from "./pg-errors.js";

interface Executor {
  executeQuery(query: never): Promise<{ rows: unknown[] }>;
}

interface Lender<Lent> {
  execute<T>(work: (lent: Lent) => Promise<T>): Promise<T>;
}

/** The part of a `Kysely` that is used. */
export interface KyselyClient {
  readonly isTransaction: boolean;
  withoutPlugins(): Executor & {
    connection(): Lender<Executor & { transaction(): Lender<Executor> }>;
  };
}

interface Adapter {
  supportsTransactionalDdl: boolean;
  supportsReturning: boolean;
}

/** Kysely has no name for its dialect, and a bundler renames classes, so what it can do tells. */
function dialectOf(db: KyselyClient): Orm["dialect"] {
  const { adapter } = (db as KyselyClient & { getExecutor(): { adapter: Adapter } }).getExecutor();
  if (adapter.supportsReturning) return adapter.supportsTransactionalDdl ? "postgres" : "sqlite";
  if (!adapter.supportsTransactionalDdl) return "mysql";
  throw new TypeError("kysely() reads Postgres, MySQL and SQLite; for another, use sqlEngine");
}

function executeOn(executor: Executor): (sql: string) => Promise<unknown[]> {
  return async (sql) => {
    // What Kysely's CompiledQuery.raw gives.
    const query = { kind: "RawNode", sqlFragments: [sql], parameters: [] };
    const compiled = { sql, query, parameters: [], queryId: { queryId: "freshness-kit" } };
    return (await executor.executeQuery(compiled as never)).rows;
  };
}

/**
 * Postgres, MySQL or SQLite, through your own Kysely. Its plugins do not apply.
 *
 * @example createFreshness({ database: kysely(db), sources })
 */
export function kysely(db: KyselyClient): Database {
  if (!hasMethods<KyselyClient>(db, "withoutPlugins") || db.isTransaction) {
    throw wrongClient("kysely", db, "new Kysely({ dialect }) itself, and not a transaction");
  }
  return databaseOf(db, () => {
    const plain = db.withoutPlugins();
    const dialect = dialectOf(db);
    const guard = dialect === "postgres" ? createDropGuard() : undefined;
    return ormEngine({
      dialect,
      execute: executeOn(plain),
      transaction: (work) =>
        plain.connection().execute(async (connection) => {
          await guard?.(executeOn(connection));
          let working: ReturnType<typeof work> | undefined;
          const done = connection
            .transaction()
            .execute((inside) => (working = work(executeOn(inside))));
          // A rollback that fails, as on a lost connection, would hide the error that says why.
          return done.finally(() => working);
        }),
    });
  });
}
