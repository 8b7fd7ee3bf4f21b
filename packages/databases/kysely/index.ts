import type { Database } from "../../server/database.js";
import { databaseOf, hasMethods, wrongClient } from "../client.js";
import { ormEngine, type Orm } from "../sql/orm.js";

interface Executor {
  executeQuery(query: never): Promise<{ rows: unknown[] }>;
}

/** The part of a `Kysely` that is used. */
export interface KyselyClient {
  readonly isTransaction: boolean;
  withoutPlugins(): Executor & {
    transaction(): { execute<T>(work: (transaction: Executor) => Promise<T>): Promise<T> };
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

function executeOn(executor: Executor): Orm["execute"] {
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
    return ormEngine({
      dialect: dialectOf(db),
      execute: executeOn(plain),
      async transaction(work) {
        let working: ReturnType<typeof work> | undefined;
        const done = plain.transaction().execute((inside) => (working = work(executeOn(inside))));
        // A rollback that fails, as on a lost connection, would hide the error that says why.
        return done.finally(() => working);
      },
    });
  });
}
