import { isReason, diagnose } from "../problems.js";
import type { OrderedReading, Slot } from "../registry/slot.js";
import type { Source } from "../config/source.js";
import { toNumber, toText, type Store } from "./store.js";

/** What a source reads. A stored reading counts only for the definition that it was taken under. */
export function definitionOf({ origin, timeZone }: Source): string {
  if (origin.kind === "read") return JSON.stringify([origin.kind, timeZone]);
  const filters = origin.kind === "log" ? [] : [origin.where, origin.loadedAtColumn];
  const { kind, database, table, value } = origin;
  return JSON.stringify([kind, timeZone, database.engine, table, value, ...filters]);
}

export interface StoredRow {
  turn: number;
  /** Null for a row that only holds a claim, or that another definition wrote. */
  reading: OrderedReading | null;
}

function idsOf(store: Store, slots: readonly Slot[]): string {
  return store.tuple(slots.map((slot) => slot.source.id));
}

/** Rows are always locked in one order, so that instances cannot deadlock. */
function inKeyOrder(slots: readonly Slot[]): Slot[] {
  return slots.toSorted((a, b) => (a.source.id < b.source.id ? -1 : 1));
}

export async function selectReadings(
  store: Store,
  slots: readonly Slot[],
): Promise<Map<Slot, StoredRow>> {
  const rows = await store.query(
    `SELECT source, definition, turn, checked_at_ms, as_of_ms, as_of_day, last_loaded_at_ms,
      measured_at_ms, future_ms, reason, meaning FROM freshness_readings WHERE source IN ${idsOf(store, slots)}`,
  );
  const byId = new Map(slots.map((slot) => [slot.source.id, slot]));
  const stored = new Map<Slot, StoredRow>();
  for (const [
    id,
    definition,
    turn,
    checkedAt,
    asOf,
    day,
    loadedAt,
    measuredAt,
    future,
    reason,
    meaning,
  ] of rows) {
    const slot = byId.get(String(id))!;
    const reading: OrderedReading = {
      turn: Number(turn),
      checkedAtMs: Number(checkedAt),
      asOfMs: toNumber(asOf),
      asOfDay: toText(day),
      lastLoadedAtMs: toNumber(loadedAt),
      measuredAtMs: toNumber(measuredAt),
      futureMs: toNumber(future),
      problem:
        reason === null
          ? null
          : diagnose(isReason(reason) ? reason : "query-failed", { meaning: String(meaning) }),
    };
    const isOurs = definition === definitionOf(slot.source);
    stored.set(slot, { turn: reading.turn, reading: isOurs ? reading : null });
  }
  return stored;
}

/** Claims the next check of each source that nobody holds, or has checked since `seen` was read. */
export async function claimChecks(
  store: Store,
  slots: readonly Slot[],
  seen: Map<Slot, StoredRow>,
  { nowMs, leaseMs }: { nowMs: number; leaseMs: number },
): Promise<Set<string>> {
  const values = inKeyOrder(slots).map((slot) =>
    store.tuple([slot.source.id, seen.get(slot)?.turn ?? 0, nowMs + leaseMs]),
  );
  const rows = await store.query(
    `INSERT INTO freshness_readings AS stored (source, turn, claimed_until_ms) VALUES ${values.join(", ")}
    ON CONFLICT (source) DO UPDATE SET claimed_until_ms = excluded.claimed_until_ms
    WHERE stored.turn = excluded.turn
      AND coalesce(stored.claimed_until_ms, 0) NOT BETWEEN ${nowMs + 1} AND ${nowMs + 2 * leaseMs}
    RETURNING source`,
  );
  return new Set(rows.map(([id]) => String(id)));
}

const SPAN = [
  "until_ms",
  "checked_at_ms",
  "as_of_ms",
  "last_loaded_at_ms",
  "warn_at_ms",
  "stale_at_ms",
  "reason",
];
const READING = [
  "definition",
  "turn",
  "as_of_day",
  "measured_at_ms",
  "future_ms",
  "meaning",
  ...SPAN,
];

const overwrite = (columns: readonly string[]): string =>
  columns.map((column) => `${column} = excluded.${column}`).join(", ");

const same = (column: string, none: string): string =>
  `coalesce(stored.${column}, ${none}) = coalesce(excluded.${column}, ${none})`;

/** The same facts again, without a gap in between, only lengthen their span of history. */
const CONTINUES = [
  "excluded.from_ms BETWEEN stored.from_ms AND stored.until_ms",
  ...["as_of_ms", "last_loaded_at_ms", "warn_at_ms", "stale_at_ms"].map((column) =>
    same(column, "0"),
  ),
  same("reason", "''"),
].join(" AND ");

/**
 * Stores each slot's reading unless a later one is there, and copies the winner into the history.
 * A reading vouches for the time until `observedForMs` after its cache entry ends.
 */
export function saveReadings(
  store: Store,
  slots: readonly Slot[],
  observedForMs: number,
): Promise<void> {
  const values = inKeyOrder(slots).map(({ source, reading, views: [{ deadlines }] }) => {
    const { turn, checkedAtMs, asOfMs, asOfDay, lastLoadedAtMs, measuredAtMs, futureMs, problem } =
      reading!;
    const untilMs = checkedAtMs + source.cacheTtlMs + observedForMs;
    // prettier-ignore
    return store.tuple([
      source.id, checkedAtMs, definitionOf(source), turn, asOfDay, measuredAtMs, futureMs, problem?.meaning ?? null,
      untilMs, checkedAtMs, asOfMs, lastLoadedAtMs, deadlines.warnAtMs, deadlines.staleAtMs, problem?.reason ?? null,
    ]);
  });
  const span = `source, from_ms, ${SPAN.join(", ")}`;
  return store.transact([
    `INSERT INTO freshness_readings AS stored (source, from_ms, ${READING.join(", ")})
    VALUES ${values.join(", ")}
    ON CONFLICT (source) DO UPDATE SET ${overwrite(READING)}, claimed_until_ms = NULL,
      from_ms = CASE WHEN ${CONTINUES} THEN stored.from_ms ELSE excluded.from_ms END
    WHERE stored.turn < excluded.turn`,
    `INSERT INTO freshness_history (${span})
    SELECT ${span} FROM freshness_readings WHERE source IN ${idsOf(store, slots)} AND from_ms IS NOT NULL
    ON CONFLICT (source, from_ms) DO UPDATE SET ${overwrite(SPAN)}`,
  ]);
}
