import { diagnose } from "../problems.js";
import type { Finding } from "./check.js";
import { queriesWithin } from "./gate.js";
import type { Plan } from "./plan.js";
import type { Answer, Sender } from "./send.js";
import { askServerZone, isUtc } from "./server-zone.js";
import { isStoredTable, type Table } from "./table.js";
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

async function isPlainColumn({ database, origin, name }: Table, sender: Sender): Promise<boolean> {
  if (origin.kind !== "column" || !database.catalog) return false;
  const columns = await database.catalog.columns(queriesWithin(database, sender), name);
  return isStoredTable(database, columns);
}

async function differsInUtc(plan: Plan, before: Answer, sender: Sender): Promise<boolean> {
  const { database } = plan.table;
  const inUtc = timesIn(await sender.ask(database, { ...plan, wrap: database.inUtc }));
  const differing = [...timesIn(before)].filter(([key, timeMs]) => inUtc.get(key) !== timeMs);
  if (differing.length === 0) return false;
  // Rows may have come or gone meanwhile. Then the time in UTC lies between two of the session's.
  const after = timesIn(await sender.ask(database, plan));
  return differing.some(([key, beforeMs]) => {
    const [utcMs = -Infinity, afterMs = -Infinity] = [inUtc.get(key), after.get(key)];
    return utcMs < Math.min(beforeMs, afterMs) || utcMs > Math.max(beforeMs, afterMs);
  });
}

/** Refuses a time that is said to be in UTC, but follows the zone of a session that is not. */
export async function refusalOfSessionZone(
  plan: Plan,
  answer: Answer,
  sender: Sender,
): Promise<Finding | undefined> {
  const { table, requests } = plan;
  const { database, memo } = table;
  if (!database.inUtc || !isUtc(requests[0]?.source.timeZone) || timesIn(answer).size === 0) return;
  const follows = await memo.learnt.once("follows the session", sender.deadline, async () => {
    if (!(await askServerZone(table, sender)) || (await isPlainColumn(table, sender))) return false;
    return differsInUtc(plan, answer, sender);
  });
  return follows ? FOLLOWS_SESSION : undefined;
}
