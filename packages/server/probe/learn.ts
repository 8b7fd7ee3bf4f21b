import type { TableOrigin } from "../config/source.js";
import { waitFor } from "../timers.js";
import { queriesWithin } from "./gate.js";
import { gathered } from "./gather.js";
import type { Place } from "./memo.js";
import type { Sender } from "./send.js";
import type { Table } from "./table.js";
import { isAuto, rankTimeColumns } from "./time-column.js";

// The catalog is asked only for what a table's SQL depends on: its time column, or how keys are found.

interface Unknown {
  place: Place;
  origin: TableOrigin;
  sender: Sender;
}

const hasKeys = ({ tenantColumn, by }: TableOrigin): boolean => Boolean(tenantColumn ?? by);

function tableOf(
  { database, name, key, memo, ofDatabase }: Place,
  origin: TableOrigin,
  columns: Table["columns"] = [],
  indexes: Table["indexes"] = [],
): Table {
  const named = origin.kind === "column" ? origin.value : undefined;
  const column = isAuto(origin) ? rankTimeColumns(columns, origin.where)[0]?.name : named;
  return {
    database,
    name,
    key,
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

function askCatalog({ place, origin, sender }: Unknown): Promise<Table> {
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

/** The tables of one tick wait a little for each other, so that they can go on to share a statement. */
export const learnTable = gathered<Unknown, Table>(
  [({ sender }) => sender, ({ place }) => place.database],
  async (calls) => {
    const tables = calls.map(({ item }) => askCatalog(item));
    await waitFor(Promise.allSettled(new Set(tables)), calls[0].item.sender.quickMs);
    calls.forEach(({ resolve, reject }, at) => tables[at]?.then(resolve, reject));
  },
);
