import type { Cell, Row, StatementLimits } from "../../server/database.js";
import { TAG } from "../billing.js";
import { toCell } from "../cell.js";
import { EngineError, tooLate } from "../failure.js";
import { untilAborted } from "../waiting.js";
import { plainType } from "./dialect.js";

type StatementSettings = Record<string, string>;

interface Statement {
  query: string;
  query_id: string;
  clickhouse_settings: StatementSettings;
  abort_signal: AbortSignal;
}

/** The part of a client from `@clickhouse/client` or `@clickhouse/client-web` that is used. */
export interface ClickHouseClient {
  query(statement: Statement & { format: "JSONCompact" }): Promise<{ text(): Promise<string> }>;
  command(statement: Statement): Promise<unknown>;
}

interface Answer {
  meta: { type: string }[];
  data: unknown[][];
  exception?: string;
}

/** What a server, of any version, lets this user ask for. */
interface Server {
  /** The zone in which it prints a DateTime whose type names none. */
  timeZone: string;
  /** Those of our settings that it knows. None for a user who may change no setting. */
  settings: ReadonlySet<string>;
  knownAtMs: number;
}

const SERVER_KNOWN_FOR_MS = 60_000;
const KILL_WAIT_MS = 5000;

function settingsFor(timeoutMs: number): StatementSettings {
  return {
    // Older servers count whole seconds, and zero would mean no limit.
    max_execution_time: String(Math.max(1, Math.floor(timeoutMs / 1000))),
    // The other mode would answer from a part of the rows.
    timeout_overflow_mode: "throw",
    date_time_output_format: "iso",
    output_format_json_quote_64bit_integers: "1",
    log_comment: TAG,
  };
}

/** Closing the connection does not stop a statement, and even a reader may kill its own. */
function kill(client: ClickHouseClient, queryId: string): void {
  const query = `KILL QUERY WHERE query_id = '${queryId}' ASYNC`;
  client.command(statementOf(query, {}, AbortSignal.timeout(KILL_WAIT_MS))).catch(() => {});
}

function statementOf(query: string, settings: StatementSettings, signal: AbortSignal): Statement {
  return {
    query,
    query_id: `${TAG}-${crypto.randomUUID()}`,
    // So that an error comes as one, and not in the middle of an answer.
    clickhouse_settings: { ...settings, wait_end_of_query: "1" },
    abort_signal: signal,
  };
}

async function answerTo(client: ClickHouseClient, statement: Statement): Promise<Answer> {
  if (/^\s*(CREATE|INSERT|DROP|ALTER)\b/i.test(statement.query)) {
    await client.command(statement);
    return { meta: [], data: [] };
  }
  const text = await (await client.query({ ...statement, format: "JSONCompact" })).text();
  // A proxy's login page comes with 200 too, and must not pass for an empty table.
  const answer = (text.startsWith("{") ? JSON.parse(text) : {}) as Partial<Answer>;
  // Rows that came before an error are only a part.
  if (answer.exception) throw new Error(answer.exception);
  if (answer.meta && answer.data) return { meta: answer.meta, data: answer.data };
  throw new EngineError("unreachable", "the answer did not come from ClickHouse");
}

async function send(
  client: ClickHouseClient,
  sql: string,
  settings: StatementSettings,
  signal: AbortSignal,
): Promise<Answer> {
  if (signal.aborted) throw tooLate();
  const statement = statementOf(sql, settings, signal);
  try {
    return await untilAborted(answerTo(client, statement), signal);
  } catch (error) {
    if (!signal.aborted) throw error;
    kill(client, statement.query_id);
    throw tooLate();
  }
}

/** A setting that the server does not know, or that the user may not change, fails a statement. */
async function askServer(client: ClickHouseClient, signal: AbortSignal): Promise<Server> {
  const names = ["readonly", ...Object.keys(settingsFor(0))].map((name) => `'${name}'`);
  const sql = `SELECT name, value, timezone() FROM system.settings WHERE name IN (${names.join()})`;
  const { data } = await send(client, sql, {}, signal);
  const isLocked = data.some(([name, value]) => name === "readonly" && value === "1");
  return {
    timeZone: String(data[0]?.[2]),
    settings: new Set(isLocked ? [] : data.map(([name]) => String(name))),
    knownAtMs: Date.now(),
  };
}

function cellOf(value: unknown, type: string, serverZone: string): Cell {
  if (typeof value !== "string" || !type.startsWith("Date")) return toCell(value);
  // The max() of no rows is the first moment of 1970, on whichever day that fell in the zone.
  if (/^(0000|1969-12-31|1970-01-01)/.test(value)) return null;
  if (!type.startsWith("DateTime") || value.endsWith("Z")) return value;
  return `${value} ${/'(.+)'/.exec(type)?.[1] ?? serverZone}`;
}

export function createQuery(
  client: ClickHouseClient,
): (sql: string, limits: StatementLimits) => Promise<Row[]> {
  let known: Server | undefined;
  return async (sql, limits) => {
    const { timeoutMs, signal } = limits;
    if (!known || Date.now() - known.knownAtMs > SERVER_KNOWN_FOR_MS) {
      known = await askServer(client, signal);
      limits.onConnected?.();
    }
    const { settings, timeZone } = known;
    const allowed = Object.entries(settingsFor(timeoutMs)).filter(([name]) => settings.has(name));
    const { meta, data } = await send(client, sql, Object.fromEntries(allowed), signal);
    const types = meta.map(({ type }) => plainType(type));
    return data.map((row) => row.map((value, at) => cellOf(value, types[at] ?? "", timeZone)));
  };
}
