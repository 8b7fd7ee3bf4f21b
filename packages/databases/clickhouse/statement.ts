import type { Cell, Row, StatementLimits } from "../../server/database.js";
import { TAG } from "../billing.js";
import { toCell } from "../cell.js";
import { EngineError, tooLate } from "../failure.js";
import { givesRows } from "../statement.js";
import { untilAborted } from "../waiting.js";
import { CLOCK, numberOf, plainType } from "./dialect.js";
import { SETTING_NAMES, settingsFor, type Setting, type StatementSettings } from "./settings.js";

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
  meta: { name: string; type: string }[];
  data: unknown[][];
  exception?: string;
}

/** What a server, of any version, lets this user ask for. */
interface Server {
  /** The zone in which it prints a DateTime whose type names none. */
  timeZone: string;
  settings: Setting[];
  /** Whether it has `now64`, which came with ClickHouse 20. */
  hasFractions: boolean;
  knownAtMs: number;
}

const SERVER_KNOWN_FOR_MS = 60_000;
const KILL_WAIT_MS = 5000;
/** The query cache refuses a function that can change, a system table, and a query that may be cut short. */
const NOT_CACHEABLE = [704, 719, 731];
/** In read-only mode, and by a profile. */
const SETTING_LOCKED = [164, 452];

const SERVER_SQL = `SELECT *, timezone() AS fk_zone,
  (SELECT count() FROM system.functions WHERE name = 'now64') AS fk_has_fractions
  FROM system.settings WHERE name IN (${SETTING_NAMES.map((name) => `'${name}'`).join()})`;

/** For a user who may change no setting, whose statement outlives its connection. */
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
  if (!givesRows(statement.query)) {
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

async function askWithoutCache(client: ClickHouseClient, signal: AbortSignal): Promise<Answer> {
  try {
    return await send(client, SERVER_SQL, { use_query_cache: "0" }, signal);
  } catch (error) {
    if (!SETTING_LOCKED.includes(numberOf(Object(error)))) throw error;
    const fix = "Turn use_query_cache off for this user, or let the user change that setting.";
    throw new EngineError("query-failed", "the query cache refuses checks", undefined, fix);
  }
}

async function askServer(client: ClickHouseClient, signal: AbortSignal): Promise<Server> {
  // At first with no setting, which an older server may not know.
  const { meta, data } = await send(client, SERVER_SQL, {}, signal).catch((error: unknown) => {
    if (!NOT_CACHEABLE.includes(numberOf(Object(error)))) throw error;
    return askWithoutCache(client, signal);
  });
  const rows = data.map((row) => Object.fromEntries(meta.map(({ name }, at) => [name, row[at]])));
  return {
    timeZone: String(rows[0]?.fk_zone),
    settings: rows as unknown as Setting[],
    hasFractions: Number(rows[0]?.fk_has_fractions) > 0,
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
    const { timeZone, hasFractions } = known;
    const settings = settingsFor(known.settings, timeoutMs, givesRows(sql));
    const text = hasFractions ? sql : sql.replaceAll(CLOCK, "now()");
    const { meta, data } = await send(client, text, settings, signal);
    const types = meta.map(({ type }) => plainType(type));
    return data.map((row) => row.map((value, at) => cellOf(value, types[at] ?? "", timeZone)));
  };
}
