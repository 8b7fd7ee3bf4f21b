import { look } from "./look.js";
import type { TableCheck } from "./plan.js";
import type { Result } from "./read.js";
import { countsAllRows } from "./scan-sql.js";
import { canSeek } from "./seek-sql.js";
import type { Table } from "./table.js";
import { earliest } from "./times.js";

/** Below this, a look at every row is not worth saving. */
const SLOW_LOOK_MS = 25;

/** A seek gains nothing by it, and a scan must see any group that is not listed, and any load time. */
function maySkipOldRows(table: Table): boolean {
  const { kind, loadedAtColumn, tenantColumn, by } = table.origin;
  const scansForLoads = loadedAtColumn && (tenantColumn ?? by);
  return kind !== "query" && !scansForLoads && !countsAllRows(table) && !canSeek(table);
}

function hasEveryPart({ origin }: Table, { parts }: Result): boolean {
  const expected = origin.expectGroups?.length ?? 1;
  return parts.length === expected && parts.every(({ asOf }) => asOf !== null);
}

/** A check's newest rows. A costly one starts from its last time, which is exact whenever it finds a row. */
export async function lookAtNewest(check: TableCheck): Promise<Result> {
  const { table, request } = check;
  const { memo } = request;
  let result = await look({ check, since: memo.since });
  // Where no row is as new as at the last check, rows have gone, and the older ones count again.
  if (result.plan.rows.recent && !hasEveryPart(table, result)) result = await look({ check });

  const { answer, parts, isText } = result;
  const isCostly = memo.since || memo.isBilled || answer.costMs >= SLOW_LOOK_MS;
  const mayBound = isCostly && hasEveryPart(table, result) && maySkipOldRows(table);
  memo.since = mayBound ? { time: earliest(parts.map(({ asOf }) => asOf)), isText } : undefined;
  return result;
}
