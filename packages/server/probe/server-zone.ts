import type { Cell, Database } from "../database.js";
import { parseTimestamp } from "../time/timestamp.js";
import type { CheckRequest } from "./check.js";
import { queriesWithin } from "./gate.js";
import type { Place } from "./memo.js";
import type { Sender } from "./send.js";

/** The names that mean UTC all year. */
const UTC = /^(Etc\/)?(UTC|UCT|GMT|Greenwich|Universal|Zulu|Z|<[+-]00>)?([+-]?00?(:00)?)?$/i;

export function isUtc(zone: Cell | undefined): boolean {
  return zone != null && UTC.test(String(zone));
}

/** The server's zone, where it has one that is not UTC. */
export function serverZoneIn(zone: Cell | undefined): { serverZone?: string } {
  return zone == null || isUtc(zone) ? {} : { serverZone: String(zone) };
}

export async function askServerZone(
  { database, ofDatabase }: Place,
  sender: Sender,
): Promise<string | undefined> {
  const [[zone] = []] = await ofDatabase.once("zone", sender.deadline, () =>
    queriesWithin(database, sender)(`SELECT ${database.serverZone?.() ?? database.sessionZone}`),
  );
  return serverZoneIn(zone).serverZone;
}

function lacksZone(time: Cell | undefined): boolean {
  const read = time == null ? {} : parseTimestamp(time, "UTC");
  return "isWallTime" in read;
}

/** It is needed only where a time has no zone of its own, and its source names none. */
export function needsServerZone(
  database: Database,
  { source }: CheckRequest,
  times: readonly (Cell | undefined)[],
): boolean {
  return database.serverZone !== undefined && source.timeZone === null && times.some(lacksZone);
}
