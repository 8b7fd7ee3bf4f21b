import { MAX_DRIFT_MS } from "../../core/shared.js";
import { statusOf } from "../registry/assess.js";
import type { Entry } from "../registry/entry.js";
import type { Reading } from "../registry/reading.js";
import { digestOf } from "./places.js";
import { NO_TENANT, overwrite, toText, type Sql } from "./sql.js";

/** An entry, with the key of its source's rows. */
export interface Keyed {
  entry: Entry;
  key: string;
}

export interface StoredReading {
  turn: number;
  /** Null for a row of version 1. */
  digest: string | null;
  proof: string | null;
  /** Null for a row that only holds a claim. */
  reading: Reading | null;
}

const rowOf = ({ key, entry }: Keyed): [string, string] => [key, entry.tenant ?? NO_TENANT];
const idOf = (key: unknown, tenant: unknown): string => JSON.stringify([key, tenant]);

/** Rows are always locked in one order, so that instances cannot deadlock. */
function inKeyOrder<T extends Keyed>(items: readonly T[]): T[] {
  const byId = new Map(items.map((item) => [idOf(...rowOf(item)), item]));
  return [...byId].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, item]) => item);
}

/** The `FROM` of these entries' rows. `CROSS JOIN` makes SQLite go from the list to the index. */
function fromRowsOf(sql: Sql, items: readonly Keyed[]): string {
  return `FROM (VALUES ${items.map((item) => sql.tuple(rowOf(item))).join(", ")}) AS asked
    CROSS JOIN freshness_readings WHERE source_key = asked.column1 AND tenant = asked.column2`;
}

export async function selectReadings(
  sql: Sql,
  items: readonly Keyed[],
): Promise<Map<Entry, StoredReading>> {
  const rows = await sql.query(
    `SELECT source_key, tenant, turn, definition, proof, reading ${fromRowsOf(sql, items)}`,
  );
  const byId = new Map(rows.map((row) => [idOf(row[0], row[1]), row]));
  const stored = new Map<Entry, StoredReading>();
  for (const item of items) {
    const row = byId.get(idOf(...rowOf(item)));
    if (!row) continue;
    const [, , turn, digest, proof, json] = row;
    stored.set(item.entry, {
      turn: Number(turn),
      digest: toText(digest),
      proof: toText(proof),
      reading: json === null ? null : (JSON.parse(String(json)) as Reading),
    });
  }
  return stored;
}

/** Claims the next check of each entry that nobody holds, or has checked since `seenTurn` was read. */
export async function claimChecks(
  sql: Sql,
  items: readonly (Keyed & { seenTurn: number })[],
  { nowMs, leaseMs }: { nowMs: number; leaseMs: number },
): Promise<Entry[]> {
  const values = inKeyOrder(items).map((item) =>
    sql.tuple([...rowOf(item), item.seenTurn, nowMs + leaseMs]),
  );
  const rows = await sql.query(
    `INSERT INTO freshness_readings AS stored (source_key, tenant, turn, claimed_until_ms)
    VALUES ${values.join(", ")}
    ON CONFLICT (source_key, tenant) DO UPDATE SET claimed_until_ms = excluded.claimed_until_ms
    WHERE stored.turn = excluded.turn
      AND coalesce(stored.claimed_until_ms, 0) NOT BETWEEN ${nowMs + 1} AND ${nowMs + 2 * leaseMs}
    RETURNING source_key, tenant`,
  );
  const claimed = new Set(rows.map(([key, tenant]) => idOf(key, tenant)));
  return items.filter((item) => claimed.has(idOf(...rowOf(item)))).map(({ entry }) => entry);
}

const FACTS = ["as_of_ms", "last_loaded_at_ms", "warn_at_ms", "stale_at_ms"];
const WORDS = ["reason", "upstream"];
const SPAN = ["until_ms", "checked_at_ms", "measured_at_ms", ...FACTS, ...WORDS];
const READING = ["turn", "definition", "proof", "reading", "is_fresh", ...SPAN];

const same = (column: string, none: string): string =>
  `coalesce(stored.${column}, ${none}) = coalesce(excluded.${column}, ${none})`;

/** The same facts again, without a gap in between, only lengthen their span of history. */
const CONTINUES = [
  "excluded.from_ms BETWEEN stored.from_ms AND stored.until_ms",
  ...FACTS.map((column) => same(column, "0")),
  ...WORDS.map((column) => same(column, "''")),
].join(" AND ");

export interface Unsaved extends Keyed {
  reading: Reading;
  proof: string | null;
}

function valuesOf(sql: Sql, item: Unsaved, marginMs: number): string {
  const { entry, reading, proof } = item;
  const { source } = entry;
  const { turn, checkedAtMs, measuredAtMs, problem, lineage } = reading;
  const { asOfMs, lastLoadedAtMs, warnAtMs, staleAtMs } = entry.timesUnder(source.sla);
  const isFresh = source.slas.every((sla) => statusOf(entry, sla, checkedAtMs) === "fresh");
  const untilMs = Math.ceil(Math.max(entry.nextCheckAtMs, checkedAtMs) + marginMs);
  // prettier-ignore
  return sql.tuple([
    ...rowOf(item), checkedAtMs, turn, digestOf(source), proof, JSON.stringify(reading), Number(isFresh),
    untilMs, checkedAtMs, measuredAtMs, asOfMs, lastLoadedAtMs, warnAtMs, staleAtMs,
    problem?.reason ?? null, lineage?.late?.id ?? null,
  ]);
}

/** Whether a turn was taken under a clock that was ahead. It then holds no place in the order. */
export function isAhead(turn: number, nowMs: number): boolean {
  return turn > nowMs + MAX_DRIFT_MS;
}

/**
 * Stores each reading unless a later one is there, and copies the winner into the history.
 * A reading vouches for the time until `marginMs` after its next check is due.
 */
export function saveReadings(
  sql: Sql,
  unsaved: readonly Unsaved[],
  { nowMs, marginMs }: { nowMs: number; marginMs: number },
): Promise<void> {
  const items = inKeyOrder(unsaved);
  const span = `source_key, tenant, from_ms, ${SPAN.join(", ")}`;
  return sql.transact([
    `INSERT INTO freshness_readings AS stored (source_key, tenant, from_ms, ${READING.join(", ")})
    VALUES ${items.map((item) => valuesOf(sql, item, marginMs)).join(", ")}
    ON CONFLICT (source_key, tenant) DO UPDATE SET ${overwrite(READING)}, claimed_until_ms = NULL,
      from_ms = CASE WHEN ${CONTINUES} THEN stored.from_ms ELSE excluded.from_ms END
    WHERE stored.turn < excluded.turn OR stored.turn > ${nowMs + MAX_DRIFT_MS}`,
    `INSERT INTO freshness_history (${span})
    SELECT ${span} ${fromRowsOf(sql, items)} AND from_ms IS NOT NULL
    ON CONFLICT (source_key, tenant, from_ms) DO UPDATE SET ${overwrite(SPAN)}`,
  ]);
}
