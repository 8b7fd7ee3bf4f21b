import type { Catalog, Failure, LogWriter, RunQuery, TableName } from "../../server/database.js";
import { toColumns, toTables, type Kinds } from "../catalog.js";
import { classifyWith, loginRefusedWith } from "../failure.js";
import { logCreators, describeLog, logValues, mergeInto, timeFor } from "../log.js";
import { doubleQuote, foldCase, singleQuoteEscaped as literal } from "../quoting.js";
import { sessionZone } from "../session-zone.js";
import { beginsInUtc, timeLiteral } from "./times.js";

const PLAIN_NAME = /^[A-Za-z_][\w$]*$/;

/** As in Snowflake's own SQL, `orders` means ORDERS, and `"orders"` in double quotes is exact. */
function quote(name: string): string {
  if (PLAIN_NAME.test(name)) return doubleQuote(name.toUpperCase());
  const exact = /^"(.*)"$/.exec(name)?.[1] ?? "";
  return doubleQuote(PLAIN_NAME.test(exact) ? exact : name);
}

/** The way to write a stored name so that `quote` finds it. */
function writtenName(stored: unknown): string {
  const name = String(stored);
  if (!PLAIN_NAME.test(name)) return name;
  return name === name.toUpperCase() ? name.toLowerCase() : `"${name}"`;
}

export function qualified(table: TableName): string {
  return table.map(quote).join(".");
}

/** What one of Snowflake's error numbers means. */
export function failureOf(code: unknown): Failure {
  const number = Number(code);
  // No such column, object, object to show.
  if ([904, 2003, 2043].includes(number)) return "not-found";
  // Cancelled, over its time limit.
  if ([604, 630].includes(number)) return "timeout";
  if (number === 625) return "locked";
  // From 390000 they are about logging in, and from 400000 they are the driver's own.
  return number > 0 && number < 390_000 ? "query-failed" : "unreachable";
}

/** The session has ended, and a new login mends that. */
const SESSION_ENDED = [390104, 390111, 390112, 390114];

/** The driver's pool drops the code of a failed login, and keeps only its message. */
const REFUSALS =
  /Incorrect username or password|^User .*(locked|disabled)|password has expired|token is invalid|OAuth access token|multi-factor/i;

const login = loginRefusedWith(({ code, message }) =>
  code === undefined
    ? REFUSALS.test(String(message))
    : /^39[04]\d{3}$/.test(`${Number(code)}`) && !SESSION_ENDED.includes(Number(code)),
);

const KINDS: Kinds = [
  [/^TIMESTAMP_L?TZ/, "instant"],
  [/^TIMESTAMP_NTZ/, "local"],
  [/^DATE$/, "date"],
  [/^(NUMBER|FLOAT)/, "number"],
  [/^VARCHAR/, "text"],
];

function exactText(sql: string): string {
  return `(CAST(${sql} AS VARCHAR) COLLATE 'utf8')`;
}

const log: LogWriter = {
  ...logCreators({
    name: "VARCHAR",
    loadedAt: "TIMESTAMP_TZ NOT NULL",
    asOf: "TIMESTAMP_TZ",
    hasKey: true,
  }),
  async upsert(run, table, entry) {
    const describe = await describeLog(run, `TABLE ${table}`, KINDS);
    const values = logValues(entry, literal, (time, name) => {
      const { kind } = describe(name);
      return kind === "text" ? literal(time) : timeLiteral(timeFor(time, kind));
    });
    return run(mergeInto(table, values, exactText));
  },
};

// DESCRIBE and SHOW need no warehouse, where information_schema would wake one.
const catalog: Catalog = {
  async columns(run, table) {
    const rows = await run(`DESCRIBE TABLE ${qualified(table)}`);
    return toColumns(
      rows.map(([name, type = null]) => [writtenName(name), type]),
      KINDS,
    );
  },

  async views(run, schema, names) {
    const asked = new Set(names.map((name) => name.toLowerCase()));
    const rows = await run(`SHOW VIEWS IN SCHEMA ${qualified(schema)}`);
    return rows
      .map((row) => [writtenName(row[1]), row[7] ?? null] as const)
      .filter(([name]) => asked.has(name.toLowerCase()));
  },

  async tables(run, schema) {
    const rows = await run(`SHOW OBJECTS IN SCHEMA ${schema === undefined ? "" : quote(schema)}`);
    return toTables(
      rows.map(([, name, , , kind, comment = null]) => [
        writtenName(name),
        Number(kind === "VIEW"),
        comment,
      ]),
      schema,
    );
  },

  schemas: async (run) => (await run("SHOW SCHEMAS")).map(([, name]) => writtenName(name)),
};

/** Context functions need no warehouse. A row access policy can read the user, or a session's variable. */
async function identify(run: RunQuery): Promise<string | null> {
  const rows = await run(
    `SELECT CURRENT_REGION(), CURRENT_ACCOUNT(), CURRENT_USER(), CURRENT_ROLE(),
       CURRENT_SECONDARY_ROLES(), CURRENT_DATABASE(), CURRENT_SCHEMAS()`,
  );
  return (await run("SHOW VARIABLES")).length > 0 ? null : JSON.stringify(rows);
}

export const dialect = {
  engine: "snowflake",
  quote,
  literal,
  classify: classifyWith(({ code }) => failureOf(code)),
  login,
  exactText,
  textToTimeExample: "TO_TIMESTAMP(x, 'MON DD, YYYY HH24:MI'), with the format of your text",
  isText: (sql: string): string => `SYSTEM$TYPEOF(${sql}) LIKE 'VARCHAR%'`,
  timeLiteral,
  clock: "TO_VARCHAR(CURRENT_TIMESTAMP(), 'YYYY-MM-DD HH24:MI:SS.FF6 TZH:TZM')",
  serverZone: (): string => sessionZone(beginsInUtc),
  resolveName: foldCase,
  columnar: true,
  catalog,
  log,
  identify,
};
