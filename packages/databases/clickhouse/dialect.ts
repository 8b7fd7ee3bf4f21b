import type { Catalog, Failure } from "../../server/database.js";
import { toColumns, toTables, type Kinds } from "../catalog.js";
import { classifyWith, fixFor, loginRefusedWith, type DriverError } from "../failure.js";
import { encloseEscaped } from "../quoting.js";

function quote(name: string): string {
  return encloseEscaped("`", name);
}

function literal(text: string): string {
  return encloseEscaped("'", text);
}

/** No such user, a wrong password, none, a forbidden address, and what newer servers say for all four. */
const LOGIN_REFUSED = [192, 193, 194, 195, 516];

const FAILURES: readonly (readonly [Failure, readonly number[]])[] = [
  // No such column in a table, identifier, table, database.
  ["not-found", [16, 47, 60, 81]],
  // Over the time limit, expected to be, cancelled.
  ["timeout", [159, 160, 394]],
  // Too many queries at once, the session is in use, a lock was not given in time.
  ["locked", [202, 373, 473]],
  ["unreachable", LOGIN_REFUSED],
  // Another node did not answer.
  ["unreachable", [209, 210, 279]],
];

/** The client takes the number out only of a newer server's message. */
export function numberOf({ code, message }: DriverError): number {
  return Number(code ?? /^Code: (\d+)/.exec(String(message))?.[1]);
}

const classify = classifyWith((error) => {
  const number = numberOf(error);
  if (!number) return "unreachable";
  return FAILURES.find(([, numbers]) => numbers.includes(number))?.[0] ?? "query-failed";
});

/** A type without the wrappers that change only how it is stored. */
export function plainType(type: unknown): string {
  return String(type).replace(/^(Nullable\(|LowCardinality\(|SimpleAggregateFunction\(\w+, )+/, "");
}

/** A DateTime is always an instant: its zone only says how to print it. */
const KINDS: Kinds = [
  [/^DateTime/, "instant"],
  [/^Date/, "date"],
  [/^(U?Int\d|Float|Decimal)/, "number"],
  [/^(Fixed)?String/, "text"],
];

const catalog: Catalog = {
  async columns(run, table) {
    const rows = await run(`DESCRIBE TABLE ${table.map(quote).join(".")}`);
    return toColumns(
      rows.map(([name = null, type]) => [name, plainType(type)]),
      KINDS,
    );
  },

  views: (run, schema, names) =>
    run(
      `SELECT name, create_table_query FROM system.tables WHERE engine = 'View'
       AND database = ${schema.map(literal).at(-1) ?? "currentDatabase()"} AND name IN (${names.map(literal).join(", ")})`,
    ),

  async tables(run, schema) {
    const database = schema === undefined ? "currentDatabase()" : literal(schema);
    const [[hasComments] = []] = await run(
      `SELECT count() FROM system.columns
       WHERE database = 'system' AND table = 'tables' AND name = 'comment'`,
    );
    // The inner tables hold the rows of materialized views, which are listed themselves.
    const rows = await run(
      `SELECT name, engine = 'View', ${Number(hasComments) ? "comment" : "NULL"} FROM system.tables
       WHERE database = ${database} AND name NOT LIKE '.inner%' ORDER BY name`,
    );
    return toTables(rows, schema);
  },

  schemas: async (run) => (await run("SELECT name FROM system.databases")).flat().map(String),
};

/** A plain literal would be read in the column's zone, and may not name another. */
function timeLiteral(text: string): string {
  const [, day, time, fraction, zone = "UTC"] =
    /^(.{10})[T ](.{8})(\.\d+)?(?:Z| (.+))$/.exec(text) ?? [];
  if (day === undefined) return literal(text);
  const wall = literal(`${day} ${time}${fraction ?? ""}`);
  return fraction
    ? `toDateTime64(${wall}, ${fraction.length - 1}, ${literal(zone)})`
    : `toDateTime(${wall}, ${literal(zone)})`;
}

/** Marked, so that it can be replaced for a server that has only whole seconds. */
export const CLOCK = "now64(6 /* clock */)";

export const dialect = {
  engine: "clickhouse",
  quote,
  literal,
  classify,
  fixFor,
  login: loginRefusedWith((error) => LOGIN_REFUSED.includes(numberOf(error))),
  castToText: (sql: string): string => `toString(${sql})`,
  textToTimeExample: "parseDateTimeBestEffort(x)",
  isText: (sql: string): string => `toTypeName(${sql}) LIKE '%String%'`,
  nthGreatest: (sql: string, nth: number): string =>
    `if(count(${sql}) < ${nth}, NULL, arrayReverseSort(groupArray(${sql}))[${nth}])`,
  clock: `concat(toString(${CLOCK}, 'UTC'), 'Z')`,
  timeLiteral,
  serverZone: (): string => "timezone()",
  columnar: true,
  catalog,
};
