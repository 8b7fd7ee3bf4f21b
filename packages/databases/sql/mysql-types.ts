import type { Row } from "../../server/database.js";
import { EngineError } from "../failure.js";
import {
  askOffsets,
  GROWTH_MS,
  HOUR_MS,
  MINUTE_MS,
  newestIn,
  timedColumns,
  wallTimesIn,
  withInstants,
  type Ask,
} from "../mysql/instants.js";

/** An offset that no session has, and that no pipeline's interval is likely to equal. */
const OTHER_ZONE = "+07:13";
const OTHER_OFFSET_MS = 7 * HOUR_MS + 13 * MINUTE_MS;
const MAX_KNOWN_ANSWERS = 10_000;

/** Runs a statement in the other zone, at the moment when its clocks show what the session's do. */
async function askAtSameWallTime(ask: Ask, sql: string): Promise<Row[]> {
  const [[clockS] = []] = await ask("SELECT TIMESTAMPDIFF(SECOND, '1970-01-01', NOW())");
  return ask(sql, OTHER_ZONE, Number(clockS) - OTHER_OFFSET_MS / 1000);
}

/** Which of the `timed` columns are TIMESTAMPs: only those follow the zone of a second look. */
async function findInstants(
  ask: Ask,
  sql: string,
  rows: readonly Row[],
  timed: readonly number[],
): Promise<number[]> {
  const instants: number[] = [];
  let unclear = timed;
  // A filter by NOW() keeps its rows in the first if it is on a TIMESTAMP, and else in the second.
  for (const look of [() => ask(sql, OTHER_ZONE), () => askAtSameWallTime(ask, sql)]) {
    const elsewhere = await look();
    const movedMs = (at: number): number => newestIn(elsewhere, at) - newestIn(rows, at);
    const moved = unclear.filter((at) => Math.abs(movedMs(at)) > GROWTH_MS);
    if (moved.length === 0) return instants;

    const offsetAt = await askOffsets(
      ask,
      moved.map((at) => newestIn(rows, at)),
    );
    const followsZone = (at: number): boolean => {
      const { offsetMs, mayRepeat } = offsetAt(newestIn(rows, at));
      const offMs = Math.abs(movedMs(at) - (OTHER_OFFSET_MS - offsetMs));
      return offMs <= GROWTH_MS + (mayRepeat ? HOUR_MS : 0);
    };
    instants.push(...moved.filter(followsZone));
    unclear = moved.filter((at) => !followsZone(at));
    if (unclear.length === 0) return instants;
    // Only a time that has lost all its rows gets a further look.
    if (unclear.some((at) => Number.isFinite(movedMs(at)))) break;
  }

  const again = await ask(sql);
  if (unclear.some((at) => newestIn(again, at) !== newestIn(rows, at))) {
    throw new EngineError("locked", "the rows changed while their type was being found out");
  }
  throw new EngineError(
    "query-failed",
    "the source's rows depend on the session's time zone, so the type of their time cannot be told",
    undefined,
    "Read the time through an expression such as UNIX_TIMESTAMP(created_at), or use mysql(pool).",
  );
}

async function digestOf(value: unknown): Promise<string> {
  const bytes = new TextEncoder().encode(JSON.stringify(value));
  return new Uint32Array(await crypto.subtle.digest("SHA-256", bytes)).join();
}

/**
 * For a driver that hides types. As text, a TIMESTAMP, which is an instant, looks like a DATETIME,
 * which has no zone. So a statement is run twice, unless it gives the times that it gave before.
 */
export function createAskWithoutTypes(): (ask: Ask, sql: string) => Promise<Row[]> {
  const known = new Map<string, number[]>();
  return async (ask, sql) => {
    const rows = await ask(sql);
    const timed = timedColumns(rows);
    if (timed.length === 0) return rows;
    const key = await digestOf([sql, timed, timed.map((at) => wallTimesIn(rows, at))]);
    const columns = known.get(key) ?? (await findInstants(ask, sql, rows, timed));
    if (known.size >= MAX_KNOWN_ANSWERS) known.clear();
    known.set(key, columns);
    return withInstants(ask, sql, { rows, columns });
  };
}
