import type { TableOrigin } from "../config/source.js";
import { queriesWithin } from "./gate.js";
import type { Place } from "./memo.js";
import type { Sender } from "./send.js";
import type { Table } from "./table.js";
import { isAuto, rankTimeColumns } from "./time-column.js";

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
    return tableOf(place, origin, columns, indexes);
  });
}
