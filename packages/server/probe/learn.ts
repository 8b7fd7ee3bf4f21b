import { MINUTE_MS } from "../../core/shared.js";
import type { TableOrigin } from "../config/source.js";
import { queriesWithin } from "./gate.js";
import type { Place } from "./memo.js";
import type { TableCheck } from "./plan.js";
import type { Result } from "./read.js";
import type { Sender } from "./send.js";
import { isStoredTable, type Table } from "./table.js";
import { isAuto, rankTimeColumns } from "./time-column.js";
import { earliest, orderOf } from "./times.js";

// The catalog is asked only for what a table's SQL depends on: its time column, or how keys are found.

const hasKeys = ({ tenantColumn, by }: TableOrigin): boolean => Boolean(tenantColumn ?? by);

function tableOf(
  { database, name, memo, ofDatabase }: Place,
  origin: TableOrigin,
  columns: Table["columns"] = [],
  indexes: Table["indexes"] = [],
): Table {
  const named = origin.kind === "column" ? origin.value : undefined;
  const column = isAuto(origin) ? rankTimeColumns(columns, origin.where)[0]?.name : named;
  return {
    database,
    name,
    memo,
    ofDatabase,
    origin,
    columns,
    indexes,
    column,
    isPlain: false,
  };
}

/** Undefined where the catalog must be asked first. */
export function knownTable(place: Place, origin: TableOrigin): Table | undefined {
  const needsCatalog = place.database.catalog && (hasKeys(origin) || isAuto(origin));
  return place.memo.learnt.get("table") ?? (needsCatalog ? undefined : tableOf(place, origin));
}

export function learnTable(place: Place, origin: TableOrigin, sender: Sender): Promise<Table> {
  const { database, name, memo } = place;
  return memo.learnt.once("table", sender.deadline, async () => {
    const run = queriesWithin(database, sender);
    const [columns, indexes] = await Promise.all([
      database.catalog?.columns(run, name),
      hasKeys(origin) ? database.catalog?.indexes?.(run, name) : [],
    ]);
    if (origin.kind === "column" && isStoredTable(database, columns ?? []))
      memo.ofSql.set("is stored", true);
    return tableOf(place, origin, columns, indexes);
  });
}

/** More than the age of a busy table's newest row varies by. */
const LEAP_MS = MINUTE_MS;

/** A time that gains on the clock, or goes back, may come from a new definition as well as a load. */
export function forgetAfterLeap({ table, request: { memo } }: TableCheck, result: Result): void {
  // Each load is a leap, and would cost further queries.
  if (table.database.billed) return;
  const times = [earliest(result.parts.map(({ newest }) => newest)), result.lastLoadedAt];
  const timesMs = times.map((time) => orderOf(time) || 0);
  const clockMs = result.answer.clockMs || performance.now();
  const last = memo.seen ?? { timesMs, clockMs };
  memo.seen = { timesMs, clockMs };
  const movesMs = timesMs.map((timeMs, at) => timeMs - (last.timesMs[at] ?? 0));
  if (movesMs.some((moveMs) => moveMs < -LEAP_MS || moveMs > clockMs - last.clockMs + LEAP_MS)) {
    table.memo.ofSql.forget();
    memo.learnt?.forget();
  }
}
