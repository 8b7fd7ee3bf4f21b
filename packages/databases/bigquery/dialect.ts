import type { Failure, LogWriter, RunQuery } from "../../server/database.js";
import { kindOf, type Kinds } from "../catalog.js";
import { classifyWith, loginRefusedWith, type DriverError } from "../failure.js";
import { logCreators, logValues, mergeInto, timeFor } from "../log.js";
import { encloseEscaped, foldCase } from "../quoting.js";

function literal(text: string): string {
  return encloseEscaped("'", text);
}

/** The client's error. `code` is the HTTP status, where there was an answer. */
export interface ApiError {
  code?: unknown;
  message?: unknown;
  errors?: { reason?: string }[];
}

export function failureOf({ code, message, errors }: ApiError): Failure {
  const reason = errors?.[0]?.reason;
  if (reason === "notFound") return "not-found";
  if (reason === "stopped" || reason === "timeout") return "timeout";
  // A missing column has no reason of its own.
  if (String(message).startsWith("Unrecognized name")) return "not-found";
  const isRefused = reason !== undefined && (code === 400 || code === 403);
  return isRefused || reason === "bytesBilledLimitExceeded" ? "query-failed" : "unreachable";
}

/** By the message, since a missing partition filter has no code of its own. */
function fixFor(error: unknown): string | undefined {
  const message = String((Object(error) as DriverError).message);
  const [, columns] = /without a filter over column\(s\) (.+) that can be used/.exec(message) ?? [];
  if (columns) {
    return `The table requires a partition filter. Add one on ${columns} to this source's where, such as for the last 7 days.`;
  }
  if (!message.includes("exceeded limit for bytes billed")) return undefined;
  return "Narrow the source with where, or raise maximumBytesBilled.";
}

/** The API still gives the older names INTEGER and FLOAT. */
export const KINDS: Kinds = [
  [/^TIMESTAMP$/, "instant"],
  [/^DATETIME$/, "local"],
  [/^DATE$/, "date"],
  [/^(INT64|INTEGER|FLOAT(64)?|(BIG)?NUMERIC)$/, "number"],
  [/^STRING$/, "text"],
];

/** An empty collation takes the column's away. */
function exactText(sql: string): string {
  return `COLLATE(CAST(${sql} AS STRING), '')`;
}

const log: LogWriter = {
  ...logCreators({
    name: "STRING NOT NULL",
    loadedAt: "TIMESTAMP NOT NULL",
    asOf: "TIMESTAMP",
    hasKey: false,
  }),
  async upsert(run, table, entry) {
    const [[ofLoad, ofRecord] = []] = await run(
      `SELECT TYPEOF(max(updated_at)), TYPEOF(max(newest_record_ts)) FROM ${table} WHERE FALSE`,
    );
    const values = logValues(entry, literal, (time, column) => {
      const type = String(column === "updated_at" ? ofLoad : ofRecord);
      return `CAST(${literal(timeFor(time, kindOf(type, KINDS)))} AS ${type})`;
    });
    return run(mergeInto(table, values, exactText));
  },
};

/** It reads no bytes, so it is not billed. The user counts, since a row access policy can name one. */
async function identify(run: RunQuery): Promise<string> {
  return JSON.stringify(await run("SELECT SESSION_USER(), @@project_id"));
}

export const dialect = {
  engine: "bigquery",
  quote: (name: string): string => encloseEscaped("`", name),
  literal,
  classify: classifyWith(failureOf),
  fixFor,
  login: loginRefusedWith(({ code }) => String(code) === "401"),
  castToText: (sql: string): string => `CAST(${sql} AS STRING)`,
  exactText,
  textToTimeExample: "PARSE_TIMESTAMP('%b %d, %Y %H:%M', x), with the format of your text",
  isText: (sql: string): string => `TYPEOF(${sql}) = 'STRING'`,
  timeLiteral: literal,
  clock: "CAST(CURRENT_TIMESTAMP() AS STRING)",
  // Even in quotes, a dot parts a dataset's name from a table's. A dataset may ignore case.
  resolveName: (name: string): string => foldCase(name.replace(/\..*/s, "")),
  columnar: true,
  log,
  identify,
};
