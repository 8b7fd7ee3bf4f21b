import type { Row, StatementLimits } from "../../server/database.js";
import { ignoreErrorEvent } from "../client.js";
import { EngineError, inAppTransaction } from "../failure.js";
import { withInstants } from "./instants.js";
import { withSettings, zoneOf } from "./settings.js";

interface Field {
  columnType?: number;
}

interface Answer {
  rows: Row[];
  /** Which of the columns are of the type TIMESTAMP. */
  columns: number[];
  /** Only from a statement that gives no rows. */
  serverStatus: number;
}

/** mysql2's callback connection, which its promise wrappers hold inside. */
export interface Connection {
  query(
    options: object,
    callback: (error: Error | null, result: unknown, fields?: Field[]) => void,
  ): unknown;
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
const TIMESTAMP = 7;
/** An offset that no server has by default. */
const TEST_ZONE = "+01:23";

function typeCast(field: {
  type: string;
  string(encoding?: string): string | null;
}): string | null {
  return field.string(field.type === "JSON" ? "utf8" : undefined);
}

function ask(connection: Connection, sql: string): Promise<Answer> {
  // A list of values, even an empty one, turns named placeholders off.
  const options = { sql, values: [], typeCast, rowsAsArray: true, nestTables: false };
  return new Promise((resolve, reject) => {
    connection.query(options, (error, result, fields = []) => {
      if (error) return reject(error);
      resolve({
        rows: Array.isArray(result) ? result : [],
        columns: fields.flatMap(({ columnType }, at) => (columnType === TIMESTAMP ? [at] : [])),
        serverStatus: Number(Object(result).serverStatus),
      });
    });
  });
}

const inspected = new WeakSet<Connection>();

/** Once for each connection. A server that ignores settings would keep no limit, and write wrong times. */
async function inspect(connection: Connection, limits: StatementLimits): Promise<void> {
  const sql = "SELECT @@time_zone, @@version, @@version_comment";
  const { rows } = await ask(connection, withSettings(sql, limits, TEST_ZONE));
  const [[zone, ...version] = []] = rows;
  if (zone !== TEST_ZONE) {
    throw new EngineError(
      "query-failed",
      `this server, ${version.join(" ")}, ignores MySQL's settings for one statement`,
      undefined,
      "For another database that speaks MySQL's protocol, such as StarRocks, use sqlEngine with a dialect of your own. MySQL itself must be 8.0.17 or later.",
    );
  }
  connection.on("error", ignoreErrorEvent);
  inspected.add(connection);
}

/** Runs one statement. `isShared`: the app may be using the connection at this moment. */
export async function send(
  connection: Connection,
  sql: string,
  limits: StatementLimits,
  isShared: boolean,
): Promise<Row[]> {
  const run = (text: string, zone = zoneOf(sql)): Promise<Answer> =>
    outsideTransaction(connection, withSettings(text, limits, zone), limits, isShared);
  return withInstants(async (text, zone) => (await run(text, zone)).rows, sql, await run(sql));
}

async function outsideTransaction(
  connection: Connection,
  statement: string,
  limits: StatementLimits,
  isShared: boolean,
): Promise<Answer> {
  if (!inspected.has(connection)) await inspect(connection, limits);
  // An older mysql2 does not keep the status, so the server is asked each time.
  const lastStatus = connection.serverStatus ?? IN_TRANSACTION;
  const commitsItself = lastStatus & AUTOCOMMIT && !(lastStatus & IN_TRANSACTION);
  if (commitsItself && !isShared) return ask(connection, statement);

  const { serverStatus } = await ask(connection, "DO 0");
  if (serverStatus & IN_TRANSACTION) throw inAppTransaction();
  // What the app has queued since could be a BEGIN.
  if (isBusy(connection)) {
    throw new EngineError("locked", "the connection is busy; pass a pool instead");
  }
  limits.signal.throwIfAborted();
  const answer = ask(connection, statement);
  // Without autocommit even a read opens a transaction, which would keep its view and its locks.
  if (!(serverStatus & AUTOCOMMIT)) await Promise.all([answer, ask(connection, "COMMIT")]);
  return answer;
}
