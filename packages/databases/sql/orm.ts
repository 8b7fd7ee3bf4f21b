import type { Database, Row, StatementLimits } from "../../server/database.js";
import { EngineError } from "../failure.js";
import { IN_UTC } from "../postgres/dialect.js";
import { rowSecurity } from "../postgres/row-security.js";
import { untilAborted, wholeMs } from "../waiting.js";
import { DIALECTS } from "./dialects.js";
import { engineOf, select, type Execute } from "./query.js";

/** What an ORM must do to be an engine. */
export interface Orm {
  dialect: "postgres" | "mysql" | "sqlite";
  execute: Execute;
  /** Commits if the work succeeds, and else rolls back. */
  transaction?: <T>(work: (execute: Execute) => Promise<T>, limits: StatementLimits) => Promise<T>;
}

/** An ORM does not tell the size of its pool, so little of it is taken. */
const CONCURRENCY = 2;

/** Work that has died with its request never ends, so it keeps its place no longer than this. */
const KEEPS_PLACE_MS = 5 * 60_000;

/** An ORM takes one statement at a time. No SQL holds this character, so it can part two. */
const NEXT_STATEMENT = "\0";

/** An ORM cannot call work off. What was given up stays in its pool, and must not pile up there. */
function createLimiter(): <T>(start: () => T | Promise<T>, signal: AbortSignal) => Promise<T> {
  const givenUpAtMs = new Map<Promise<unknown>, number>();
  return async (start, signal) => {
    const kept = [...givenUpAtMs.values()].filter((atMs) => Date.now() - atMs < KEEPS_PLACE_MS);
    if (kept.length >= CONCURRENCY) {
      throw new EngineError("locked", "earlier checks still wait for the pool or the server");
    }
    const work = Promise.resolve(start());
    return untilAborted(work, signal).finally(() => {
      if (signal.aborted) givenUpAtMs.set(work, Date.now());
      void work.catch(() => {}).then(() => givenUpAtMs.delete(work));
    });
  };
}

function postgresLimits(timeoutMs: number, lockWaitMs: number): string {
  return `SELECT set_config('statement_timeout', '${timeoutMs}', true) AS statement_limit,
    set_config('lock_timeout', '${lockWaitMs}', true) AS lock_limit,
    set_config('jit', 'off', true) AS jit`;
}

/** Gives the rows of the last statement. On Postgres the limits last as long as the transaction. */
async function runAll(
  dialect: Orm["dialect"],
  execute: Execute,
  statements: readonly string[],
  limits: StatementLimits,
): Promise<Row[]> {
  limits.onConnected?.();
  const setLimits = (sql: string): unknown => dialect === "postgres" && execute(sql, limits);
  await setLimits(postgresLimits(wholeMs(limits.timeoutMs), wholeMs(limits.lockWaitMs)));
  let rows: Row[] = [];
  for (const sql of statements) rows = await select(DIALECTS[dialect], execute, sql, limits);
  // A limit that is reached as a statement ends cancels the next one, which must not be the COMMIT.
  await setLimits(postgresLimits(0, 0));
  return rows;
}

export function ormEngine({ dialect, execute, transaction }: Orm): Database {
  const limited = createLimiter();
  const database: Database = {
    ...engineOf(DIALECTS[dialect], (sql, limits) =>
      limited(() => execute(sql, limits), limits.signal),
    ),
    probing: "single",
    concurrency: dialect === "sqlite" ? 1 : CONCURRENCY,
  };
  if (dialect === "mysql" || !transaction) return database;
  const together = (statements: readonly string[], limits: StatementLimits): Promise<Row[]> =>
    limited(
      () => transaction((inside) => runAll(dialect, inside, statements, limits), limits),
      limits.signal,
    );
  database.transact = (statements, limits) => together(statements, limits).then(() => {});
  if (dialect === "sqlite") return database;
  return {
    ...database,
    probing: "batched",
    query: (sql, limits) => together(sql.split(NEXT_STATEMENT), limits),
    inUtc: (sql) => IN_UTC + NEXT_STATEMENT + sql,
    rowSecurity: {
      ...rowSecurity,
      withSetting: (name, value, sql) => rowSecurity.withSetting(name, value, NEXT_STATEMENT + sql),
    },
  };
}
