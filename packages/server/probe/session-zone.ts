import type { Cell } from "../database.js";
import { diagnose } from "../problems.js";
import { parseTimestamp } from "../time/timestamp.js";
import type { Finding } from "./check.js";
import { viewsUnder } from "./clock.js";
import type { TableCheck } from "./plan.js";
import type { Result } from "./read.js";
import { ask, type Answer } from "./send.js";
import { askServerZone, isUtc } from "./server-zone.js";
import { isNumeric } from "./sql.js";
import { orderOf } from "./times.js";

const FOLLOWS_SESSION: Finding = {
  problem: diagnose("no-time-zone", {
    fix: `Its SQL or view gives another time in your session than in UTC, as when it converts a time that has a zone. Change this source's timeZone from "UTC" to the session's zone, or have its SQL not depend on that zone.`,
  }),
};

/** A time that is written with its offset is the instant that the app's own queries get. */
function mayFollow(cell: Cell): boolean {
  const time = parseTimestamp(cell, "UTC");
  return "asOfMs" in time && Boolean(time.isWallTime ?? time.asOfDay ?? isNumeric(cell));
}

/** The time and the load time of each tenant and group. */
function timesIn({ rows }: Answer): Map<string, number> {
  const times = new Map<string, number>();
  for (const row of rows) {
    for (const field of ["asOf", "lastLoadedAt"] as const) {
      const cell = row[field] ?? null;
      if (mayFollow(cell)) times.set(JSON.stringify([row.tenant, row.group, field]), orderOf(cell));
    }
  }
  return times;
}

async function isPlainColumn({ table, sender }: TableCheck): Promise<boolean> {
  // Where there are marks, a table has been told by its own.
  if (table.origin.kind !== "column" || table.database.writeMarks) return false;
  return (await viewsUnder(table, sender)).length === 0;
}

async function differsInUtc({ plan: first, answer: before }: Result): Promise<boolean> {
  const plan = { ...first, isQuickOnly: false };
  function wrap(sql: string): string {
    const changed = plan.database.inUtc?.(sql) ?? sql;
    return plan.wrap?.(changed) ?? changed;
  }
  const inUtc = timesIn(await ask({ ...plan, wrap }));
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
  // A server with a zone has the source name its own. Elsewhere the default holds.
  const zone = request.source.timeZone ?? (table.database.serverZone ? null : "UTC");
  if (!table.database.inUtc || !isUtc(zone)) return undefined;
  if (![result.lastLoadedAt, ...result.parts.map(({ asOf }) => asOf)].some(mayFollow))
    return undefined;
  const follows = await table.memo.ofSql.once("follows the session", sender.deadline, async () => {
    if ((await isPlainColumn(check)) || !(await askServerZone(table, sender))) return false;
    return differsInUtc(result);
  });
  return follows ? FOLLOWS_SESSION : undefined;
}
