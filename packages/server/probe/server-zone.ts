import type { Cell } from "../database.js";

const UTC = /^(Etc\/)?(UTC|UCT|GMT|Greenwich|Universal|Zulu|Z|<[+-]00>)?([+-]?00?(:00)?)?$/i;

/** Whether a server's name for its zone means UTC all year. */
function isUtc(zone: string): boolean {
  return UTC.test(zone);
}

/** For a finding: the server's zone, where it has one that is not UTC. */
export function serverZoneIn(zone: Cell | undefined): { serverZone?: string } {
  return zone == null || isUtc(String(zone)) ? {} : { serverZone: String(zone) };
}
