import { castToText, type Cell, type Database, type Row } from "../database.js";

export function asText(database: Database, sql: string): string {
  return database.asText?.(sql) ?? sql;
}

export function exactText(database: Database, sql: string): string {
  return database.exactText?.(sql) ?? castToText(database, sql);
}

/** A condition: a value is one of these very texts, whatever its collation. */
export function isExactly(database: Database, sql: string, texts: readonly string[]): string {
  const literals = texts.map((text) => database.exactLiteral?.(text) ?? database.literal(text));
  return `${exactText(database, sql)} IN (${literals.join(", ")})`;
}

/** The line break ends a trailing `--` comment in the developer's SQL. */
export function enclose(sql: string): string {
  return `(${sql}\n)`;
}

export type Condition = string | false | undefined;

export function where(conditions: readonly Condition[]): string {
  const given = conditions.filter(Boolean);
  return given.length > 0 ? ` WHERE ${given.join(" AND ")}` : "";
}

/** A condition as a field that is NULL unless it holds. */
export function flag(condition: Condition): string | undefined {
  return condition ? `CASE WHEN ${condition} THEN 'yes' ELSE NULL END` : undefined;
}

export function isNumeric(value: Cell): boolean {
  return /^-?\d+(\.\d+)?(e[+-]?\d+)?$/i.test(String(value));
}

/** A time that the database gave, as SQL. Undefined where the engine has no way to say it. */
export function timeLiteral(database: Database, time: Cell, isText: boolean): string | undefined {
  if (!database.timeLiteral) return undefined;
  if (isText) return database.literal(String(time));
  return isNumeric(time) ? String(time) : database.timeLiteral(String(time));
}

/** Prefixed, since ClickHouse confuses an alias with a column of the same name. */
const ALIASES = {
  probe: "fk_probe",
  name: "fk_name",
  tenant: "fk_tenant",
  group: "fk_group",
  asOf: "fk_as_of",
  newest: "fk_newest",
  lastLoadedAt: "fk_loaded_at",
  position: "fk_position",
  isText: "fk_is_text",
  isSecured: "fk_is_secured",
} as const;

type Field = keyof typeof ALIASES;

const FIELDS = Object.keys(ALIASES) as Field[];

export interface Select {
  /** On an engine that batches, each is text, so that any two can be joined by UNION. */
  fields: { [Name in Field]?: string | undefined };
  /** What follows the fields. */
  from: string;
}

export type ProbeRow = { [Name in Field | "clock" | "zone"]?: Cell };

export interface Statement {
  sql: string;
  read: (row: Row) => ProbeRow;
}

/** An engine may leave its zone out where a time has its own, so it is asked about each time. */
function zoneSql(database: Database, used: readonly Field[]): string | undefined {
  const times = used.filter((name) => name === "asOf" || name === "lastLoadedAt");
  const zones = [...new Set(times.flatMap((name) => database.serverZone?.(ALIASES[name]) ?? []))];
  return zones.length > 1 ? `coalesce(${zones.join(", ")})` : zones[0];
}

/** One statement for many probes. Each row says which it is from, with the server's clock and zone. */
export function statementOf(database: Database, probes: readonly (readonly Select[])[]): Statement {
  const selects = probes.flatMap((probe, at) =>
    probe.map(({ fields, from }): Select => ({ fields: { probe: `'${at}'`, ...fields }, from })),
  );
  const used = FIELDS.filter((name) => selects.some(({ fields }) => fields[name]));
  const union = selects.map(({ fields, from }) => {
    const list = used.map((name) => `${fields[name] ?? "NULL"} AS ${ALIASES[name]}`);
    return `SELECT ${list.join(", ")} ${from}`;
  });
  const outer: Partial<Record<keyof ProbeRow, string | undefined>> = {
    ...ALIASES,
    clock: database.clock,
    zone: zoneSql(database, used),
  };
  const names = [...used, "clock" as const, "zone" as const].filter((name) => outer[name]);
  const all = union.join(" UNION ALL ");
  // The zone uses the time a second time. A union's columns are worked out once in any case.
  const inner = union.length === 1 ? (database.onlyOnce?.(all) ?? all) : all;
  return {
    sql: `SELECT ${names.map((name) => outer[name]).join(", ")} FROM (${inner}) AS probes`,
    read(row) {
      const named: ProbeRow = {};
      names.forEach((name, at) => (named[name] = row[at] ?? null));
      return named;
    },
  };
}
