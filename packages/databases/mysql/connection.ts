import type { Row, StatementLimits } from "../../server/database.js";
import { ignoreErrorEvent } from "../client.js";
import { EngineError, inAppTransaction } from "../failure.js";
import { withSettings } from "./dialect.js";

/** mysql2's callback connection, which its promise wrappers hold inside. */
export interface Connection {
  query(options: object, callback: (error: Error | null, result: unknown) => void): unknown;
  on(event: "error", listener: () => void): unknown;
  serverStatus?: number;
}

/** A workaround: mysql2 has no public way to tell whether a connection has work in hand. */
function isBusy(connection: object): boolean {
  const { _command, _commands } = connection as {
    _command?: unknown;
    _commands?: { length: number };
  };
  return Boolean(_command || _commands?.length);
}

const IN_TRANSACTION = 1;
const AUTOCOMMIT = 2;
/** An offset that no server has by default. */
const TEST_ZONE = "+01:23";

/** The server has shifted a `TIMESTAMP` to the statement's zone, UTC. A `DATETIME` has no zone. */
function typeCast(field: {
  type: string;
  string(encoding?: string): string | null;
}): string | null {
  const text = field.string(field.type === "JSON" ? "utf8" : undefined);
  return text && field.type === "TIMESTAMP" && !text.startsWith("0000") ? `${text}Z` : text;
}

function ask(connection: Connection, sql: string): Promise<unknown> {
  // A list of values, even an empty one, turns named placeholders off.
  const options = { sql, values: [], typeCast, rowsAsArray: true, nestTables: false };
  return new Promise((resolve, reject) => {
    connection.query(options, (error, result) => (error ? reject(error) : resolve(result)));
  });
}

async function select(connection: Connection, sql: string): Promise<Row[]> {
  const result = await ask(connection, sql);
  return Array.isArray(result) ? result : [];
}

const autocommits = new WeakMap<Connection, boolean>();

/** Once for each connection. A server that ignores the zone would give times that are hours off. */
async function inspect(connection: Connection, limits: StatementLimits): Promise<boolean> {
  const sql = withSettings("SELECT @@time_zone, @@autocommit", limits, TEST_ZONE);
  const [[zone, autocommit] = []] = await select(connection, sql);
  if (zone !== TEST_ZONE) {
    throw new EngineError(
      "query-failed",
      "this server cannot set a time zone for one statement; use MySQL 8.0.17 or later, or MariaDB",
    );
  }
  connection.on("error", ignoreErrorEvent);
  autocommits.set(connection, autocommit === "1");
  return autocommit === "1";
}

/** Runs one statement. `isShared`: the app may be using the connection at this moment. */
export async function send(
  connection: Connection,
  sql: string,
  limits: StatementLimits,
  isShared: boolean,
): Promise<Row[]> {
  const isAutocommit = autocommits.get(connection) ?? (await inspect(connection, limits));
  const statement = withSettings(sql, limits);
  // An older mysql2 does not keep the status, so the server is asked each time.
  const mayBeLeftOpen = (connection.serverStatus ?? IN_TRANSACTION) & IN_TRANSACTION;
  if (isAutocommit && !isShared && !mayBeLeftOpen) return select(connection, statement);

  const { serverStatus } = (await ask(connection, "DO 0")) as { serverStatus: number };
  if (serverStatus & IN_TRANSACTION) throw inAppTransaction();
  // What the app has queued since could be a BEGIN.
  if (isBusy(connection)) {
    throw new EngineError("locked", "the connection is busy; pass a pool instead");
  }
  limits.signal.throwIfAborted();
  const answer = select(connection, statement);
  // Without autocommit even a read opens a transaction, which would keep its view and its locks.
  if (!(serverStatus & AUTOCOMMIT)) await Promise.all([answer, ask(connection, "COMMIT")]);
  return answer;
}
