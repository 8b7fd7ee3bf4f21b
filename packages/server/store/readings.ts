import { MAX_DRIFT_MS } from "../../core/shared.js";
import { statusOf } from "../registry/assess.js";
import type { Entry } from "../registry/entry.js";
import type { Reading } from "../registry/reading.js";
import { digestOf } from "./proofs.js";
import { FACTS, SPAN } from "./spans.js";
import { columnsOf, idOf, NO_TENANT, overwrite, toFlag, toJson, toNumber, toText } from "./sql.js";
import type { RowOf, Sql } from "./sql.js";

const STORED = {
  sourceId: String,
  tenant: String,
  turn: Number,
  /** A digest of the source's. Null where that is not known. */
  definition: toText,
  proof: toText,
  /** Null for a row that only holds a claim or a failed run. */
  reading: toJson<Reading | null>,
  hasHadRows: toFlag,
  recordedFailureMs: toNumber,
};
export type StoredReading = RowOf<typeof STORED>;

type OfEntry = { entry: Entry };
export type WithRow = OfEntry & { stored: StoredReading | undefined };
export type Unsaved = OfEntry & { reading: Reading; proof: string | null };

const KEY = "app, source_id, tenant";
const keyOf = ({ source, tenant }: Entry): [string, string] => [source.id, tenant ?? NO_TENANT];

/** Rows are always locked in one order, so that instances cannot deadlock. */
function inKeyOrder<T extends OfEntry>(items: readonly T[]): T[] {
  const byId = new Map(items.map((item) => [idOf(...keyOf(item.entry)), item]));
  return [...byId].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, item]) => item);
}

/**
 * These entries' rows, for a `FROM`. `CROSS JOIN` makes SQLite go from the list to the index. The
 * name is in the list too: given it as a constant, Postgres reads all of the app's rows each time.
 */
function rowsOf(sql: Sql, items: readonly OfEntry[]): string {
  return `(VALUES ${items.map(({ entry }) => sql.row(keyOf(entry))).join(", ")}) AS asked
    CROSS JOIN freshness_readings WHERE (${KEY}) = (column1, column2, column3)`;
}

/** Gives each item with its row, if it has one. */
export async function selectReadings<T extends OfEntry>(
  sql: Sql,
  items: readonly T[],
): Promise<(T & WithRow)[]> {
  const rows = await sql.select(STORED, rowsOf(sql, items));
  const byId = new Map(rows.map((row) => [idOf(row.sourceId, row.tenant), row]));
  return items.map((item) => ({ ...item, stored: byId.get(idOf(...keyOf(item.entry))) }));
}

/** Claims each entry's next check, unless it is held or its turn has moved on. Gives those lost. */
export async function claimChecks(
  sql: Sql,
  items: readonly WithRow[],
  nowMs: number,
  leaseMs: number,
): Promise<Entry[]> {
  const values = inKeyOrder(items).map(({ entry, stored }) =>
    sql.row([...keyOf(entry), stored?.turn ?? 0, nowMs + leaseMs]),
  );
  const rows = await sql.query(
    `INSERT INTO freshness_readings AS stored (${KEY}, turn, claimed_until_ms)
    VALUES ${values.join(", ")}
    ON CONFLICT (${KEY}) DO UPDATE SET claimed_until_ms = excluded.claimed_until_ms
    WHERE stored.turn = excluded.turn
      AND coalesce(stored.claimed_until_ms, 0) NOT BETWEEN ${nowMs + 1} AND ${nowMs + 2 * leaseMs}
    RETURNING source_id, tenant`,
  );
  const claimed = new Set(rows.map(([id, tenant]) => idOf(String(id), String(tenant))));
  return items.map(({ entry }) => entry).filter((entry) => !claimed.has(idOf(...keyOf(entry))));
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

/** A reading vouches for the time until `marginMs` after its next check is due. */
function spanOf({ entry, reading }: Unsaved, marginMs: number): RowOf<typeof SPAN> {
  const { checkedAtMs, measuredAtMs, failedAtMs = null, problem, lineage } = reading;
  const untilMs = Math.ceil(Math.max(entry.nextCheckAtMs, checkedAtMs) + marginMs);
  const seen = { fromMs: checkedAtMs, untilMs, checkedAtMs, measuredAtMs, failedAtMs };
  const causes = { reason: problem?.reason ?? null, upstream: lineage?.late?.id ?? null };
  return Object.assign(seen, causes, entry.timesUnder(entry.source.sla));
}

/** Whether a turn was taken under a clock that was ahead. It then holds no place in the order. */
export function isAhead(turn: number, nowMs: number): boolean {
  return turn > nowMs + MAX_DRIFT_MS;
}

/** Stores each reading unless a later one is there, and copies the winner into the history. */
export function saveReadings(
  sql: Sql,
  unsaved: readonly Unsaved[],
  { nowMs, marginMs }: { nowMs: number; marginMs: number },
): Promise<void> {
  const items = inKeyOrder(unsaved);
  const own = ["turn", "definition", "proof", "reading", "is_fresh"];
  const fields = Object.keys(SPAN) as (keyof typeof SPAN)[];
  const values = items.map((item) => {
    const { entry, reading, proof } = item;
    const { source, hasHadRows } = entry;
    const isFresh = source.slas.every(
      (sla) => statusOf(entry, sla, reading.checkedAtMs) === "fresh",
    );
    const cells = [reading.turn, digestOf(source), proof, JSON.stringify(reading), +isFresh];
    const span = spanOf(item, marginMs);
    return sql.row([...keyOf(entry), +hasHadRows, ...cells, ...fields.map((name) => span[name])]);
  });
  const spanColumns = columnsOf(SPAN).join(", ");
  const growing = columnsOf(SPAN).filter((column) => column !== "from_ms");
  const hasSameFacts = columnsOf(FACTS)
    .map(
      (it) => `(stored.${it} = excluded.${it} OR coalesce(stored.${it}, excluded.${it}) IS NULL)`,
    )
    .join(" AND ");
  // The same facts again, without a gap in between, only lengthen their span of history.
  const continues = `${hasSameFacts} AND excluded.from_ms BETWEEN stored.from_ms AND stored.until_ms`;
  return sql.transact([
    `INSERT INTO freshness_readings AS stored (${KEY}, has_had_rows, ${own.join(", ")}, ${spanColumns})
    VALUES ${values.join(", ")}
    ON CONFLICT (${KEY}) DO UPDATE SET ${overwrite([...own, ...growing])}, claimed_until_ms = NULL,
      has_had_rows = stored.has_had_rows | excluded.has_had_rows,
      from_ms = CASE WHEN ${continues} THEN stored.from_ms ELSE excluded.from_ms END
    WHERE stored.turn < excluded.turn OR stored.turn > ${nowMs + MAX_DRIFT_MS}`,
    `INSERT INTO freshness_history (${KEY}, ${spanColumns})
    SELECT ${KEY}, ${spanColumns} FROM ${rowsOf(sql, items)} AND from_ms IS NOT NULL
    ON CONFLICT (${KEY}, from_ms) DO UPDATE SET ${overwrite(growing)}`,
  ]);
}
