import type { Database, Row, StatementLimits } from "../../server/database.js";
import { databaseOf, hasMethods, wrongClient } from "../client.js";
import { inAppTransaction, tooLate } from "../failure.js";
import { untilAborted } from "../waiting.js";
import { dialect, isTransactionAborted } from "./dialect.js";
import { identify } from "./identity.js";

interface DuckdbConnection {
  runAndReadAll(sql: string): Promise<{ getRowsJson(): unknown[][] }>;
  interrupt(): void;
  closeSync(): void;
}

interface DuckdbInstance {
  connect(): Promise<DuckdbConnection>;
}

/** The parts of `@duckdb/node-api`'s `DuckDBInstance` or `DuckDBConnection` that are used. */
export type DuckdbClient = DuckdbInstance | DuckdbConnection;

const INTERRUPT_EVERY_MS = 20;

/**
 * DuckDB, through your own instance or connection. With an instance, each check has a connection
 * of its own, and never waits for the app's queries.
 *
 * @example createFreshness({ database: duckdb(instance), sources })
 */
export function duckdb(client: DuckdbClient): Database {
  const statements = statementsOn(client);
  return databaseOf(client, () => ({
    ...dialect,
    identify: (ask) => identify(ask, client),
    ...statements,
  }));
}

type Statements = Pick<Database, "query" | "probing" | "concurrency" | "sessionZone" | "inUtc">;

function statementsOn(client: unknown): Statements {
  if (hasMethods<DuckdbConnection>(client, "runAndReadAll", "interrupt")) {
    return {
      // No short first try: its interrupt could hit a query of the app's that ours waits behind.
      probing: "slow",
      concurrency: 1,
      async query(sql, limits) {
        if (await untilAborted(isInTransaction(client), limits.signal)) throw inAppTransaction();
        // It settles only once the interrupts have stopped, so that none hits the app's next query.
        return select(client, sql, limits);
      },
    };
  }
  if (hasMethods<DuckdbInstance>(client, "connect") && "closeSync" in client) {
    return {
      probing: "batched",
      // Each statement holds one of Node's four worker threads.
      concurrency: 2,
      // The zone ends with the statement's own connection. A locked configuration allows no other.
      sessionZone: `(SELECT value FROM duckdb_settings()
        WHERE name = 'TimeZone' AND NOT current_setting('lock_configuration'))`,
      inUtc: (sql) => `SET SESSION TimeZone = 'UTC'; ${sql}`,
      async query(sql, limits) {
        const connection = await client.connect();
        const answer = select(connection, sql, limits).finally(() => connection.closeSync());
        return untilAborted(answer, limits.signal);
      },
    };
  }
  throw wrongClient("duckdb", client, "an instance: await DuckDBInstance.create(path)");
}

/** Outside a transaction, every statement gets a new id. */
async function isInTransaction(connection: DuckdbConnection): Promise<boolean> {
  const id = async () =>
    String((await connection.runAndReadAll("SELECT txid_current()")).getRowsJson());
  try {
    return (await id()) === (await id());
  } catch (error) {
    if (isTransactionAborted(error)) return true;
    throw error;
  }
}

async function select(
  connection: DuckdbConnection,
  sql: string,
  { timeoutMs, signal }: StatementLimits,
): Promise<Row[]> {
  if (signal.aborted) throw tooLate();
  let isStopped = false;
  const stop = () => {
    isStopped = true;
    clearTimeout(timer);
    // An interrupt is lost when the statement has not begun, so it is repeated.
    timer = setTimeout(stop, INTERRUPT_EVERY_MS);
    connection.interrupt();
  };
  let timer = setTimeout(stop, timeoutMs);
  signal.addEventListener("abort", stop);
  try {
    // JSON values, since the driver's JavaScript ones are Dates and throw on infinity.
    return (await connection.runAndReadAll(sql)).getRowsJson() as Row[];
  } catch (error) {
    throw isStopped ? tooLate() : error;
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", stop);
  }
}
