import type { Cell } from "../database.js";
import { parseTimestamp } from "../time/timestamp.js";
import type { CheckRequest } from "./check.js";
import { queriesWithin } from "./gate.js";
import type { Sender } from "./send.js";
import type { Place } from "./table.js";

/** The names that mean UTC all year. */
const UTC = /^(Etc\/)?(UTC|UCT|GMT|Greenwich|Universal|Zulu|Z|<[+-]00>)?([+-]?00?(:00)?)?$/i;

export function isUtc(zone: Cell | undefined): boolean {
  return zone != null && UTC.test(String(zone));
}

/** The server's zone, where it has one that is not UTC. */
export function serverZoneIn(zone: Cell | undefined): { serverZone?: string } {
  return zone == null || isUtc(zone) ? {} : { serverZone: String(zone) };
}

type OnServer = Pick<Place, "database" | "ofDatabase">;

export async function askServerZone(
  { database, ofDatabase }: OnServer,
  sender: Sender,
): Promise<string | undefined> {
  const [[zone] = []] = await ofDatabase.once("zone", sender.deadline, () =>
    queriesWithin(database, sender)(`SELECT ${database.serverZone?.()}`),
  );
  return serverZoneIn(zone).serverZone;
}

/** Asks for it only where a time has no zone of its own, and its source names none. */
export async function zoneFor(
  place: OnServer,
  requests: readonly CheckRequest[],
  rows: readonly { asOf?: Cell; newest?: Cell; lastLoadedAt?: Cell; failedAt?: Cell }[],
  sender: Sender,
): Promise<string | undefined> {
  if (!place.database.serverZone || requests.every(({ source }) => source.timeZone !== null))
    return undefined;
  const lacksZone = (time: Cell | undefined): boolean => {
    const read = time == null ? {} : parseTimestamp(time, "UTC");
    return "isWallTime" in read && read.isWallTime === true;
  };
  if (!rows.some((row) => [row.asOf ?? row.newest, row.lastLoadedAt, row.failedAt].some(lacksZone)))
    return undefined;
  return askServerZone(place, sender);
}
