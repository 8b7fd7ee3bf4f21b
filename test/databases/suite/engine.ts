import type { Database } from "../../../packages/server/database.js";
import { createFreshness } from "../../../packages/server/index.js";

/** How the shared suite spells its tables on one engine. */
export interface Dialect {
  /** As in the first comment of the engine's statement in docs/guides/record-loads.md. */
  name: string;
  types: Record<"instant" | "local" | "date" | "integer" | "real" | "decimal" | "text", string>;
  /** SQL for the instant that this UTC time names. */
  instant(utc: string): string;
  /** SQL for a time or a date without a zone. Default: a standard literal. */
  local?(text: string): string;
  /** Default: `CREATE SCHEMA`. */
  createSchema?(quoted: string): string;
  comment?(table: string, text: string): string;
  /** For engines whose `max()` needs an index. */
  plan?: { explain: string; indexed: RegExp; scan: RegExp };
  /** A text type under which `a` equals `A`, or `a `. */
  looseText?: string;
  uuid?: string;
  /** SQL for the time of the statement, in each form that the engine has. */
  clocks?: string[];
  /** Default: `CURRENT_DATE`. */
  today?: string;
  /** Whether the zone that `sql` runs in counts as the server's. */
  hasServerZone?: boolean;
  hasKeys?: false;
  /** What follows the columns in `CREATE TABLE`. */
  tableOptions?: string;
  /** Matches the names that a table or a column may have. Default: any. */
  names?: RegExp;
  /** What the engine has no way to say or hold. */
  lacks?: (
    "fractions" | "local-times" | "common-table-expressions" | "log-writer" | "documented-log"
  )[];
}

export interface Connected {
  database: Database;
  /** Runs SQL as the app would, in a session whose zone is not UTC. */
  sql: (text: string) => Promise<unknown>;
  close: () => unknown;
}

export interface Engine extends Connected {
  dialect: Dialect;
}

export const NOW = "2026-06-15T18:00:00.000Z";
export const NOON = "2026-06-15T12:00:00.000Z";

/** A server object at `NOW` whose sources have a two-hour limit unless they say otherwise. */
export function freshnessOn(database: Database, sources: Record<string, object>, options = {}) {
  return createFreshness({
    database,
    sources: Object.fromEntries(
      Object.entries(sources).map(([id, source]) => [id, { sla: "2h", ...source }]),
    ),
    now: () => Date.parse(NOW),
    defaults: { timeZone: "UTC" },
    wait: "60s",
    timeout: "60s",
    onError: () => {},
    ...options,
  });
}

/** Each source's `asOf`, or the reason for its problem. */
export function outcomes({ sources }) {
  return Object.fromEntries(sources.map(({ id, asOf, problem }) => [id, problem?.reason ?? asOf]));
}

export async function read(database: Database, sources: Record<string, object>) {
  return outcomes(await freshnessOn(database, sources).load());
}

/** Makes a table from its columns' kinds and from rows of plain text. */
export async function createTable(
  { database, dialect, sql }: Engine,
  table: string | string[],
  columns: Record<string, keyof Dialect["types"]>,
  rows: (string | null)[][] = [],
) {
  const name = [table].flat().map((part) => database.quote(part));
  const kinds = Object.values(columns);
  const value = (text, at) => {
    if (text === null) return "NULL";
    if (kinds[at] === "text") return database.literal(text);
    if (kinds[at] === "instant") return dialect.instant(text);
    if (kinds[at] !== "local" && kinds[at] !== "date") return text;
    return dialect.local?.(text) ?? `${kinds[at] === "date" ? "DATE" : "TIMESTAMP"} '${text}'`;
  };
  const definitions = Object.entries(columns).map(
    ([column, kind]) => `${database.quote(column)} ${dialect.types[kind]}`,
  );
  await sql(
    `CREATE TABLE ${name.join(".")} (${definitions.join(", ")}) ${dialect.tableOptions ?? ""}`,
  );
  if (rows.length === 0) return;
  const tuples = rows.map((row) => `(${row.map(value).join(", ")})`);
  await sql(`INSERT INTO ${name.join(".")} VALUES ${tuples.join(", ")}`);
}

export function limits(overrides = {}) {
  return { timeoutMs: 60_000, lockWaitMs: 50, signal: new AbortController().signal, ...overrides };
}

/** The database, and the statements that are sent through it. */
export function recording(inner: Database) {
  const statements: string[] = [];
  const query = (sql, given) => {
    statements.push(sql);
    return inner.query(sql, given);
  };
  return { database: { ...inner, query }, statements };
}
