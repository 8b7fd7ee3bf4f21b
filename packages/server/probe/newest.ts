import { look } from "./look.js";
import type { Since } from "./memo.js";
import type { TableCheck } from "./plan.js";
import type { Result } from "./read.js";
import { countsAllRows } from "./scan-sql.js";
import { canSeek } from "./seek-sql.js";
import type { Table } from "./table.js";
import { earliest } from "./times.js";

/** Below this, a look at every row is not worth saving. */
const SLOW_LOOK_MS = 25;

/** A batch's time goes into planning it, so there a count is left out until it is needed. */
function mayGlance({ database, origin }: Table): boolean {
  const { kind, tenantColumn, tenantSetting, by, minRows } = origin;
  const isSimple = kind !== "query" && !(tenantColumn ?? tenantSetting ?? by ?? minRows);
  return isSimple && database.probing === "batched" && !database.columnar;
}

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

function sinceOf({ parts, isText }: Result): Since {
  return { time: earliest(parts.map(({ asOf }) => asOf)), isText };
}

/** Only the count is taken from the second look, so that the time is as early as the sync's and the mark's. */
async function withCount(check: TableCheck, glance: Result): Promise<Result> {
  const { parts } = await look({ check, since: sinceOf(glance) });
  return parts[0]?.asOf === glance.parts[0]?.asOf ? { ...glance, parts } : glance;
}

/** A check's newest rows, exactly, at as little cost as its last check makes possible. */
export async function lookAtNewest(check: TableCheck): Promise<Result> {
  const { table, request } = check;
  const { memo } = request;
  let result = await look({ check, since: memo.since, isGlance: !memo.since && mayGlance(table) });
  // Where no row is as new as at the last check, rows have gone, and the older ones count again.
  if (result.plan.rows.recent && !hasEveryPart(table, result)) result = await look({ check });
  const isTied = result.plan.isGlance && result.parts[0]?.count === 2;
  if (isTied) result = await withCount(check, result);

  const isWorthIt = memo.since || isTied || memo.isBilled || result.answer.costMs >= SLOW_LOOK_MS;
  const mayBound = isWorthIt && hasEveryPart(table, result) && maySkipOldRows(table);
  memo.since = mayBound ? sinceOf(result) : undefined;
  return result;
}
