import type { Database, Row, StatementLimits } from "../../server/database.js";
import { rowSecurity } from "../postgres/row-security.js";
import { untilAborted, wholeMs } from "../waiting.js";
import { DIALECTS } from "./dialects.js";
import { withWrappedErrors } from "./errors.js";
import { createQuery, select, type Execute } from "./query.js";

/** What an ORM must do to be an engine. */
export interface Orm {
  dialect: "postgres" | "mysql" | "sqlite";
  execute: Execute;
  /** Commits if the work succeeds, and else rolls back. */
  transaction<T>(work: (execute: Execute) => Promise<T>, limits: StatementLimits): Promise<T>;
}

/** An ORM does not tell the size of its pool, so little of it is taken. */
const CONCURRENCY = 2;

/** An ORM takes one statement at a time. No SQL holds this character, so it can part two. */
const NEXT_STATEMENT = "\0";

function postgresLimits(timeoutMs: number, lockWaitMs: number): string {
  return `SELECT set_config('statement_timeout', '${timeoutMs}', true) AS statement_limit,
    set_config('lock_timeout', '${lockWaitMs}', true) AS lock_limit`;
}

/** Gives the rows of the last statement. On Postgres the limits last as long as the transaction. */
function runTogether(
  orm: Orm,
  statements: readonly string[],
  limits: StatementLimits,
): Promise<Row[]> {
  const { dialect } = orm;
  const { timeoutMs, lockWaitMs, signal } = limits;
  async function work(execute: Execute): Promise<Row[]> {
    limits.onConnected?.();
    const setLimits = (sql: string): unknown => dialect === "postgres" && execute(sql, limits);
    await setLimits(postgresLimits(wholeMs(timeoutMs), wholeMs(lockWaitMs)));
    let rows: Row[] = [];
    for (const sql of statements) rows = await select(dialect, execute, sql, limits);
    // A limit that is reached as a statement ends cancels the next one, which must not be the COMMIT.
    await setLimits(postgresLimits(0, 0));
    return rows;
  }
  return untilAborted(orm.transaction(work, limits), signal);
}

export function ormEngine(orm: Orm): Database {
  const { dialect, execute } = orm;
  const database: Database = {
    ...withWrappedErrors(DIALECTS[dialect]),
    query: createQuery(dialect, execute),
    probing: "single",
    concurrency: dialect === "sqlite" ? 1 : CONCURRENCY,
  };
  if (dialect === "mysql") return database;
  database.transact = async (statements, limits) => {
    await runTogether(orm, statements, limits);
  };
  if (dialect === "sqlite") return database;
  return {
    ...database,
    probing: "batched",
    query: (sql, limits) => runTogether(orm, sql.split(NEXT_STATEMENT), limits),
    rowSecurity: {
      ...rowSecurity,
      withSetting: (name, value, sql) => rowSecurity.withSetting(name, value, NEXT_STATEMENT + sql),
    },
  };
}
