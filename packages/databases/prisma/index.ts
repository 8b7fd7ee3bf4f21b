import type { Database } from "../../server/database.js";
import { databaseOf, hasMethods, wrongClient } from "../client.js";
import { SILENCE_MS } from "../pool.js";
import { ormEngine, type Orm } from "../sql/orm.js";
import { givesRows } from "../statement.js";

interface RawQueries {
  $queryRawUnsafe(sql: string): PromiseLike<unknown>;
  $executeRawUnsafe(sql: string): PromiseLike<unknown>;
}

/** The part of a `PrismaClient` that is used. */
export interface PrismaClientLike extends RawQueries {
  $connect(): Promise<unknown>;
  $transaction<T>(
    work: (transaction: RawQueries) => Promise<T>,
    options: { maxWait: number; timeout: number },
  ): Promise<T>;
}

const DIALECTS: Record<string, Orm["dialect"]> = {
  postgresql: "postgres",
  postgres: "postgres",
  mysql: "mysql",
  sqlite: "sqlite",
};

/** A workaround: the client has no public way to name its schema's provider. */
function dialectOf(client: object): Orm["dialect"] {
  const provider = String((client as { _activeProvider?: string })._activeProvider);
  const dialect = DIALECTS[provider];
  if (dialect) return dialect;
  throw new TypeError(`prisma() reads Postgres, MySQL and SQLite; for ${provider}, use sqlEngine`);
}

function executeOn(client: RawQueries): Orm["execute"] {
  return (sql) => (givesRows(sql) ? client.$queryRawUnsafe(sql) : client.$executeRawUnsafe(sql));
}

/**
 * Postgres, MySQL or SQLite, through your own Prisma client. Names are the database's, not the models'.
 *
 * @example createFreshness({ database: prisma(client), sources })
 */
export function prisma(client: PrismaClientLike): Database {
  if (!hasMethods<PrismaClientLike>(client, "$connect", "$transaction", "$queryRawUnsafe")) {
    throw wrongClient(
      "prisma",
      client,
      "new PrismaClient({ adapter }) itself, and not a transaction",
    );
  }
  return databaseOf(client, () =>
    ormEngine({
      dialect: dialectOf(client),
      execute: executeOn(client),
      transaction(work, { timeoutMs }) {
        // Prisma's own limits, of 2 and 5 seconds, must not come before the statement's.
        const patienceMs = Math.ceil(timeoutMs) + SILENCE_MS;
        const options = { maxWait: patienceMs, timeout: patienceMs };
        return client.$transaction((inside) => work(executeOn(inside)), options);
      },
    }),
  );
}
