import { append, DAY_MS } from "../../core/shared.js";
import type { Row } from "../database.js";
import { inParts, overwrite, toNumber, toText, type Sql, type StoredValue } from "./sql.js";
import { LAPSE_MS, type Definition } from "./succession.js";

const OWN = {
  name: "name",
  source: "source",
  kind: "kind",
  digest: "definition",
  place: "place",
  site: "site",
  sinceMs: "since_ms",
  renewedAtMs: "renewed_at_ms",
  resumedAtMs: "resumed_at_ms",
  retentionMs: "retention_ms",
  retentionAtMs: "retention_at_ms",
};
const RHYTHM = {
  passes: "passes",
  passedAtMs: "passed_at_ms",
  passGapMs: "pass_gap_ms",
  awaitedUntilMs: "awaited_until_ms",
};
const COLUMNS: Record<keyof Definition, string> = { key: "source_key", ...OWN, ...RHYTHM };
const FIELDS = Object.keys(COLUMNS) as (keyof Definition)[];
const LIST = Object.values(COLUMNS).join(", ");

function toDefinition(row: Row): Definition {
  const cells = FIELDS.map((field, at): [string, StoredValue] => {
    const isNumber = field === "passes" || field.endsWith("Ms");
    return [field, isNumber ? toNumber(row[at]) : toText(row[at])];
  });
  return Object.fromEntries(cells) as unknown as Definition;
}

/** Every app's definitions of these ids, by id. */
export async function selectDefinitions(
  sql: Sql,
  ids: readonly string[],
): Promise<Map<string, Definition[]>> {
  const rows = await inParts(ids, (part) =>
    sql.query(`SELECT ${LIST} FROM freshness_definitions WHERE source IN ${sql.tuple(part)}`),
  );
  const byId = new Map<string, Definition[]>();
  for (const definition of rows.map(toDefinition)) append(byId, definition.source, definition);
  return byId;
}

/** The ids that this app, or one without a name, has had. With `overByMs`, those that may be over. */
export async function selectIds(sql: Sql, name: string, overByMs?: number): Promise<string[]> {
  const isSilent =
    overByMs === undefined
      ? ""
      : `AND renewed_at_ms < ${overByMs - LAPSE_MS} AND coalesce(awaited_until_ms, 0) < ${overByMs}`;
  const rows = await sql.query(
    `SELECT DISTINCT source FROM freshness_definitions WHERE name IN ${sql.tuple([name, ""])} ${isSilent}`,
  );
  return rows.map(([id]) => String(id));
}

/**
 * A page leaves the rhythm as it is, or it could undo a monitor's renewal that came in between.
 * `isTakeover` writes only over version 1, so that of two apps that start together, one gets it.
 */
export async function saveDefinitions(
  sql: Sql,
  definitions: readonly Definition[],
  { hasRhythm, isTakeover }: { hasRhythm: boolean; isTakeover: boolean },
): Promise<void> {
  const columns = Object.values(hasRhythm || isTakeover ? { ...OWN, ...RHYTHM } : OWN);
  // Rows are always locked in one order, so that instances cannot deadlock.
  const ordered = definitions.toSorted((a, b) => (a.key < b.key ? -1 : 1));
  await inParts(ordered, (part) =>
    sql.transact([
      `INSERT INTO freshness_definitions AS stored (${LIST})
      VALUES ${part.map((one) => sql.tuple(FIELDS.map((field) => one[field]))).join(", ")}
      ON CONFLICT (source_key) DO UPDATE SET ${overwrite(columns)}
      ${isTakeover ? "WHERE stored.kind = 'version-1'" : ""}`,
    ]),
  );
}

export function isFarAhead({ renewedAtMs }: Definition, nowMs: number): boolean {
  return renewedAtMs > nowMs + DAY_MS;
}

/** A renewal under a clock that was far ahead would keep its definition from ever being over. */
export function bringBackToNow(sql: Sql, nowMs: number): Promise<void> {
  return sql.transact([
    `UPDATE freshness_definitions SET since_ms = ${nowMs}, renewed_at_ms = ${nowMs},
      resumed_at_ms = ${nowMs}, retention_at_ms = ${nowMs},
      passed_at_ms = NULL, pass_gap_ms = NULL, passes = NULL, awaited_until_ms = ${nowMs + DAY_MS}
    WHERE renewed_at_ms > ${nowMs + DAY_MS}`,
  ]);
}
