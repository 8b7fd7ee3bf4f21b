import { diagnose } from "../problems.js";
import type { Finding } from "./check.js";
import { queriesWithin } from "./gate.js";
import type { TableCheck } from "./plan.js";
import type { Result } from "./read.js";
import { ask, type Answer } from "./send.js";
import { askServerZone, isUtc } from "./server-zone.js";
import { isStoredTable } from "./table.js";
import { orderOf } from "./times.js";

const FOLLOWS_SESSION: Finding = {
  problem: diagnose("no-time-zone", {
    fix: `Its SQL or view gives another time in your session than in UTC, as when it converts a TIMESTAMP. Change this source's timeZone from "UTC" to the session's zone, or have its SQL not depend on that zone.`,
  }),
};

/** The time of each tenant and group. */
function timesIn({ rows }: Answer): Map<string, number> {
  const timed = rows.filter(({ asOf }) => !Number.isNaN(orderOf(asOf)));
  return new Map(timed.map((row) => [JSON.stringify([row.tenant, row.group]), orderOf(row.asOf)]));
}

async function isPlainColumn({ table, sender }: TableCheck): Promise<boolean> {
  const { database, origin, name } = table;
  if (origin.kind !== "column" || !database.catalog) return false;
  const columns = await database.catalog.columns(queriesWithin(database, sender), name);
  return isStoredTable(database, columns);
}

async function differsInUtc({ plan, answer: before }: Result): Promise<boolean> {
  const inUtc = timesIn(await ask({ ...plan, wrap: plan.database.inUtc }));
  const differing = [...timesIn(before)].filter(([key, timeMs]) => inUtc.get(key) !== timeMs);
  if (differing.length === 0) return false;
  // Rows may have come or gone meanwhile. Then the time in UTC lies between two of the session's.
  const after = timesIn(await ask(plan));
  return differing.some(([key, beforeMs]) => {
    const [utcMs = -Infinity, afterMs = -Infinity] = [inUtc.get(key), after.get(key)];
    return utcMs < Math.min(beforeMs, afterMs) || utcMs > Math.max(beforeMs, afterMs);
  });
}

/** Refuses a time that is said to be in UTC, but follows the zone of a session that is not. */
export async function refusalOfSessionZone(
  check: TableCheck,
  result: Result,
): Promise<Finding | undefined> {
  const { table, request, sender } = check;
  if (!table.database.inUtc || !isUtc(request.source.timeZone)) return undefined;
  if (result.parts.every(({ asOf }) => Number.isNaN(orderOf(asOf)))) return undefined;
  const follows = await table.memo.learnt.once("follows the session", sender.deadline, async () => {
    if (!(await askServerZone(table, sender)) || (await isPlainColumn(check))) return false;
    return differsInUtc(result);
  });
  return follows ? FOLLOWS_SESSION : undefined;
}
