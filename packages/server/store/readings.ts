import { MAX_DRIFT_MS } from "../../core/shared.js";
import { statusOf } from "../registry/assess.js";
import type { Entry } from "../registry/entry.js";
import type { Reading } from "../registry/reading.js";
import { digestOf } from "./proofs.js";
import { NO_TENANT, overwrite, toNumber, toText, type Sql } from "./sql.js";

export interface StoredReading {
  turn: number;
  /** Of the source's definition. Null where that is not known. */
  digest: string | null;
  proof: string | null;
  /** Null for a row that only holds a claim or a failed run. */
  reading: Reading | null;
  hasHadRows: boolean;
  recordedFailureMs: number | null;
}

interface OfEntry {
  entry: Entry;
}

const KEY = "app, source_id, tenant";

const keyOf = ({ source, tenant }: Entry): [string, string] => [source.id, tenant ?? NO_TENANT];
const idOf = (source: unknown, tenant: unknown): string => JSON.stringify([source, tenant]);

/** Rows are always locked in one order, so that instances cannot deadlock. */
function inKeyOrder<T extends OfEntry>(items: readonly T[]): T[] {
  const byId = new Map(items.map((item) => [idOf(...keyOf(item.entry)), item]));
  return [...byId].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, item]) => item);
}

/** The `FROM` of these entries' rows. `CROSS JOIN` makes SQLite go from the list to the index. */
function fromRowsOf(sql: Sql, items: readonly OfEntry[]): string {
  return `FROM (VALUES ${items.map(({ entry }) => sql.tuple(keyOf(entry))).join(", ")}) AS asked
    CROSS JOIN freshness_readings
    WHERE ${sql.ofApp} AND source_id = asked.column1 AND tenant = asked.column2`;
}

/** Those of the items that have a row, each with its row. */
export async function selectReadings<T extends OfEntry>(
  sql: Sql,
  items: readonly T[],
): Promise<[T, StoredReading][]> {
  const byId = new Map(items.map((item) => [idOf(...keyOf(item.entry)), item]));
  const rows = await sql.query(
    `SELECT source_id, tenant, turn, definition, proof, reading, has_had_rows, recorded_failure_ms
    ${fromRowsOf(sql, items)}`,
  );
  return rows.map(([source, tenant, turn, digest, proof, json, hasHadRows, failure]) => [
    byId.get(idOf(source, tenant)) as T,
    {
      turn: Number(turn),
      digest: toText(digest),
      proof: toText(proof),
      reading: json === null ? null : (JSON.parse(String(json)) as Reading),
      hasHadRows: Number(hasHadRows) === 1,
      recordedFailureMs: toNumber(failure),
    },
  ]);
}

/** Claims each entry's next check, unless it is held or its turn has moved on. Gives those lost. */
export async function claimChecks<T extends OfEntry>(
  sql: Sql,
  items: readonly T[],
  { seenTurns, nowMs, leaseMs }: { seenTurns: Map<Entry, number>; nowMs: number; leaseMs: number },
): Promise<T[]> {
  const values = inKeyOrder(items).map(({ entry }) =>
    sql.row([...keyOf(entry), seenTurns.get(entry) ?? 0, nowMs + leaseMs]),
  );
  const rows = await sql.query(
    `INSERT INTO freshness_readings AS stored (${KEY}, turn, claimed_until_ms)
    VALUES ${values.join(", ")}
    ON CONFLICT (${KEY}) DO UPDATE SET claimed_until_ms = excluded.claimed_until_ms
    WHERE stored.turn = excluded.turn
      AND coalesce(stored.claimed_until_ms, 0) NOT BETWEEN ${nowMs + 1} AND ${nowMs + 2 * leaseMs}
    RETURNING source_id, tenant`,
  );
  const claimed = new Set(rows.map(([source, tenant]) => idOf(source, tenant)));
  return items.filter(({ entry }) => !claimed.has(idOf(...keyOf(entry))));
}

/** Keeps when a run failed, or with null that one has succeeded. */
export function saveFailure(sql: Sql, entry: Entry, atMs: number | null): Promise<void> {
  return sql.transact([
    atMs === null
      ? `UPDATE freshness_readings SET recorded_failure_ms = NULL
        WHERE (${KEY}) = ${sql.row(keyOf(entry))} AND recorded_failure_ms IS NOT NULL`
      : `INSERT INTO freshness_readings (${KEY}, turn, recorded_failure_ms)
        VALUES ${sql.row([...keyOf(entry), 0, atMs])}
        ON CONFLICT (${KEY}) DO UPDATE SET ${overwrite(["recorded_failure_ms"])}`,
  ]);
}

const TIMES = ["as_of_ms", "synced_at_ms", "last_loaded_at_ms", "warn_at_ms", "stale_at_ms"];
const FACTS = [...TIMES, "failed_at_ms"];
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

export interface Unsaved extends OfEntry {
  reading: Reading;
  proof: string | null;
}

function valuesOf(sql: Sql, item: Unsaved, marginMs: number): string {
  const { entry, reading, proof } = item;
  const { source } = entry;
  const { turn, checkedAtMs, measuredAtMs, problem, lineage } = reading;
  const { asOfMs, syncedAtMs, lastLoadedAtMs, warnAtMs, staleAtMs } = entry.timesUnder(source.sla);
  const isFresh = source.slas.every((sla) => statusOf(entry, sla, checkedAtMs) === "fresh");
  const untilMs = Math.ceil(Math.max(entry.nextCheckAtMs, checkedAtMs) + marginMs);
  // prettier-ignore
  return sql.row([
    ...keyOf(entry), checkedAtMs, Number(entry.hasHadRows),
    turn, digestOf(source), proof, JSON.stringify(reading), Number(isFresh),
    untilMs, checkedAtMs, measuredAtMs, asOfMs, syncedAtMs, lastLoadedAtMs, warnAtMs, staleAtMs,
    reading.failedAtMs ?? null, problem?.reason ?? null, lineage?.late?.id ?? null,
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
  const span = `${KEY}, from_ms, ${SPAN.join(", ")}`;
  return sql.transact([
    `INSERT INTO freshness_readings AS stored (${KEY}, from_ms, has_had_rows, ${READING.join(", ")})
    VALUES ${items.map((item) => valuesOf(sql, item, marginMs)).join(", ")}
    ON CONFLICT (${KEY}) DO UPDATE SET ${overwrite(READING)}, claimed_until_ms = NULL,
      has_had_rows = stored.has_had_rows | excluded.has_had_rows,
      from_ms = CASE WHEN ${CONTINUES} THEN stored.from_ms ELSE excluded.from_ms END
    WHERE stored.turn < excluded.turn OR stored.turn > ${nowMs + MAX_DRIFT_MS}`,
    `INSERT INTO freshness_history (${span})
    SELECT ${span} ${fromRowsOf(sql, items)} AND from_ms IS NOT NULL
    ON CONFLICT (${KEY}, from_ms) DO UPDATE SET ${overwrite(SPAN)}`,
  ]);
}
