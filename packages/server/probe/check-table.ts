import type { TableOrigin } from "../config/source.js";
import { diagnose } from "../problems.js";
import type { Finding } from "./check.js";
import { viewsUnder } from "./clock.js";
import { failedIn, isWrongSql } from "./failure.js";
import { inStep } from "./gather.js";
import { forgetAfterLeap, knownTable, learnTable } from "./learn.js";
import type { Located } from "./location.js";
import { markOf, needsMark } from "./marks.js";
import { lookAtNewest } from "./newest.js";
import type { TableCheck } from "./plan.js";
import { refusalOfClock } from "./query-time.js";
import { findingOf, type Result } from "./read.js";
import { refusalOfPolicies, refusalOfSetting } from "./row-security.js";
import { canSeek } from "./seek-sql.js";
import { askServerZone, needsServerZone } from "./server-zone.js";
import { refusalOfSessionZone } from "./session-zone.js";
import { hasIndex, type Table } from "./table.js";
import { inTimeOrder, mayBeText } from "./text-order.js";
import { isAuto, noTimeColumnIn } from "./time-column.js";

function withoutTimeColumn({ database, name, columns, memo }: Table): Finding {
  memo.learnt.forget();
  return database.catalog && columns.length === 0
    ? { problem: diagnose("not-found"), detail: `no table ${name.join(".")}` }
    : { problem: noTimeColumnIn(columns) };
}

/** A plain column of a table. Anything else is SQL, whose time may be the clock's or the session's. */
function isStoredTime({ database, origin, memo }: Table, result?: Result): boolean {
  if (origin.kind !== "column") return false;
  return database.writeMarks ? result?.answer.mark !== null : memo.ofSql.get("is stored") === true;
}

/** Asks beside the look, so that a table waits no longer to be known as no view. */
function askForViewsEarly({ table, sender }: TableCheck): void {
  const { database, origin, memo } = table;
  if (database.explain || database.billed || origin.clock) return;
  if (isStoredTime(table) || memo.ofSql.get("clock")) return;
  // The step lets the looks go first. Whoever needs the answer meets the error.
  inStep(sender, Promise.resolve())
    .then(() => viewsUnder(table, sender))
    .catch(() => {});
}

async function refusalOfSql(check: TableCheck, result: Result): Promise<Finding | undefined> {
  return (await refusalOfClock(check, result)) ?? (await refusalOfSessionZone(check, result));
}

/** To ask a host that sleeps for its mark would wake it, so that has none. */
function markIn({ database }: Table, { answer: { mark } }: Result): string | undefined {
  return mark && !database.billed ? String(mark) : undefined;
}

/** Reads the rows, and asks again where they alone are not proof enough. */
async function read(check: TableCheck, catalogMark: string | undefined): Promise<Finding> {
  const { table, request, sender } = check;
  const { origin, database } = table;
  const { memo, tenant, sync } = request;
  askForViewsEarly(check);
  let result = await lookAtNewest(check);
  memo.isApart = false;
  if (mayBeText(table, result)) result = await inTimeOrder(check, result);
  forgetAfterLeap(check, result);
  let { refusal } = result;
  if (origin.tenantSetting) refusal ??= await refusalOfPolicies(check, result);
  if (!isStoredTime(table, result)) refusal ??= await refusalOfSql(check, result);

  const { answer, parts, lastLoadedAt, failedAt } = result;
  const times = [lastLoadedAt, failedAt, ...parts.map(({ asOf, newest }) => asOf ?? newest)];
  const isZoneNeeded = needsServerZone(database, request, times);
  const { tenantColumn } = origin;
  const isSharedScan = tenantColumn && !hasIndex(table, tenantColumn);
  const mark = database.changeMarks ? catalogMark : markIn(table, result);
  return {
    serverZone: isZoneNeeded ? await askServerZone(table, sender) : undefined,
    scanMs: isSharedScan ? answer.costMs : undefined,
    followsSync: sync !== undefined && answer.syncs.has(sync),
    mark: refusal ? undefined : mark,
    // A tenant's revision must not depend on another's rows, so only a shared source's has the mark.
    ...(refusal ?? findingOf(table, result, tenant === null ? mark : undefined)),
  };
}

/** Never rejects. */
export async function checkTable(located: Located<TableOrigin>): Promise<Finding> {
  const { place, origin, request, sender } = located;
  const { database, name, memo } = place;
  const refusal = refusalOfSetting(origin, database);
  if (refusal) return refusal;
  try {
    // Null where the look failed. The catalog's last mark then stands in.
    const marking = needsMark(located) ? markOf(located).catch(() => null) : undefined;
    const table =
      knownTable(place, origin) ?? (await inStep(sender, learnTable(place, origin, sender)));
    if (isAuto(origin) && !table.column) return withoutTimeColumn(table);
    const mark = marking && (await marking);
    if (mark && mark === request.unlessMark) return { isUnchanged: true };
    if (mark !== null) request.memo.mark = mark;
    return await read({ table, request, sender }, request.memo.mark);
  } catch (error) {
    // Unless it is one tenant's fault, a column may have been renamed or retyped, or an index dropped.
    const known = knownTable(place, origin);
    const isWrong = isWrongSql(database, error);
    if (!request.memo.isApart && (isWrong || (known && canSeek(known)))) memo.learnt.forget();
    // dbt names each table's database, which on a replica may be called otherwise.
    const fix = `Check its names and grants, and that the connection reaches the database ${name[0]}; if dbt's name for that differs, map it in databaseNames.`;
    return failedIn(database, error, isWrong && name.length > 2 ? fix : undefined);
  }
}
