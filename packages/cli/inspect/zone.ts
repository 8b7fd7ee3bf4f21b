import { HOUR_MS, MAX_DRIFT_MS, MINUTE_MS } from "../../core/shared.js";
import type { ColumnInfo, Database } from "../../server/database.js";
import { queriesOf, serverZoneIn } from "../../server/probe/index.js";
import { isTimeZone, toWall } from "../../server/values.js";
import { recentTimes, type SampledTime } from "./sample.js";
import { CATALOG_TIMEOUT_MS } from "./table.js";

const EXAMPLES = `UTC Europe/Berlin Europe/Athens Europe/Istanbul Asia/Dubai Asia/Karachi
  Asia/Kolkata Asia/Dhaka Asia/Bangkok Asia/Shanghai Asia/Tokyo Australia/Brisbane Australia/Sydney
  Pacific/Auckland Europe/London America/New_York America/Chicago America/Denver America/Los_Angeles
  America/Sao_Paulo America/Halifax America/Anchorage Pacific/Honolulu`.split(/\s+/);

export function offsetMsOf(timeZone: string, nowMs: number): number {
  return toWall(nowMs, timeZone) - nowMs;
}

/** A well-known zone that is at this offset now. */
export function zoneAt(offsetMs: number, nowMs: number): string | undefined {
  return EXAMPLES.find((name) => offsetMsOf(name, nowMs) === offsetMs);
}

/** The server's own name for its zone. Null where it is in UTC, or has none of its own. */
export async function serverZoneOf(database: Database): Promise<string | null> {
  if (!database.serverZone) return null;
  const [row] = await queriesOf(database, CATALOG_TIMEOUT_MS)(`SELECT ${database.serverZone()}`);
  return serverZoneIn(row?.[0]).serverZone ?? null;
}

export interface ProposedZone {
  /** Unset where the server names its zone in a way that could mean several. */
  name: string | undefined;
  /** Where it comes from, in a few words. */
  basis: string;
}

/** The IANA name of a server's zone, which may be given as a name or as an offset. */
function nameOf(serverZone: string, nowMs: number): string | undefined {
  const [, sign, hours, minutes = 0] = /^([+-])(\d\d?)(?::?(\d\d))?$/.exec(serverZone) ?? [];
  if (!sign) return isTimeZone(serverZone) ? serverZone : undefined;
  const offsetMs = Number(`${sign}1`) * (Number(hours) * HOUR_MS + Number(minutes) * MINUTE_MS);
  // These names have the opposite sign.
  const fixed = `Etc/GMT${sign === "+" ? "-" : "+"}${Number(hours)}`;
  return Number(minutes) === 0 ? [fixed].find(isTimeZone) : zoneAt(offsetMs, nowMs);
}

/** For times of day that carry no zone, on a server that is not in UTC. `sampled` was read as UTC. */
export function proposeZone(
  serverZone: string | null,
  column: ColumnInfo,
  sampled: readonly SampledTime[],
  nowMs: number,
): ProposedZone | undefined {
  const hasNoZone = column.kind === "local" || sampled.some(({ isWallTime }) => isWallTime);
  if (serverZone === null || !hasNoZone) return undefined;
  const name = nameOf(serverZone, nowMs);
  if (!name) {
    return { name, basis: `needed: name the zone of these times; the server is in ${serverZone}` };
  }
  const newestMs = recentTimes(sampled, nowMs).at(-1) ?? -Infinity;
  const isAheadOf = (zone: string): boolean => newestMs - toWall(nowMs, zone) > MAX_DRIFT_MS;
  return isAheadOf(name) && !isAheadOf("UTC")
    ? { name: "UTC", basis: `in the server's zone, ${name}, the newest row would lie ahead` }
    : { name, basis: "the server's zone; write UTC if the pipeline writes that" };
}
