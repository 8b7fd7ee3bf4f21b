import { HOUR_MS, MINUTE_MS, parseDuration, type Duration } from "./duration.js";
import { parsePlainSla, type PlainSla } from "./limits.js";
import { toIso, type FreshnessSnapshot, type SourceFreshness, type Status } from "./snapshot.js";
import { rollUp, statusAt } from "./status.js";

/** A source to fake: a status or an age, and any field of `SourceFreshness` to set outright. */
export interface FakeSource extends Partial<Omit<SourceFreshness, "id">> {
  /** How old the newest record is. Default: an age that gives `status`. */
  age?: Duration;
  /** Default: `"2h"`. */
  sla?: PlainSla;
}

export interface FakeSnapshotOptions {
  /** The server's clock. Default: the current time. */
  now?: Date | number;
  dashboard?: string;
}

const STATUSES = ["fresh", "warning", "stale", "unknown"];

/**
 * A snapshot in any state, for tests and stories.
 *
 * @example fakeSnapshot("stale") // one source, "orders"
 * @example fakeSnapshot({ orders: "fresh", inventory: { age: "30h", sla: "26h", owner: "ops" } })
 */
export function fakeSnapshot(
  sources: Status | Record<string, Status | FakeSource> = "fresh",
  { now = Date.now(), dashboard }: FakeSnapshotOptions = {},
): FreshnessSnapshot {
  const nowMs = Number(now);
  const faked = Object.entries(typeof sources === "string" ? { orders: sources } : sources).map(
    ([id, fake]) => fakeSource(id, typeof fake === "string" ? { status: fake } : fake, nowMs),
  );
  return {
    version: 1,
    now: new Date(nowMs).toISOString(),
    dashboard: dashboard ?? null,
    ...rollUp(faked, nowMs),
    sources: faked,
  };
}

function fakeSource(id: string, fake: FakeSource, nowMs: number): SourceFreshness {
  const { status, age, sla = "2h", ...fields } = fake;
  const refuse = (why: string): never => {
    throw new Error(`fakeSnapshot: ${id}: ${why}`);
  };
  if (status && !STATUSES.includes(status)) {
    refuse(`"${status}" is not a status; try one of ${STATUSES.join(", ")}`);
  }
  const limits = parsePlainSla(sla);
  const warnMs = limits?.warnAfterMs ?? 2 * HOUR_MS;
  const staleMs = limits?.staleAfterMs ?? null;

  function newestRecordMs(): number | null {
    if (fields.asOf === null) return null;
    const given = fields.asOf ?? fields.asOfDay;
    if (given) return Date.parse(given) || refuse(`cannot read "${given}"; use ISO 8601`);
    if (age !== undefined) {
      return nowMs - (parseDuration(age) ?? refuse(`cannot read age "${age}"; try "5m" or "2h"`));
    }
    if (status === "unknown") return null;
    if (status === "stale") return nowMs - 2 * (staleMs ?? warnMs);
    if (status === "warning") return nowMs - (warnMs + (staleMs ?? 2 * warnMs)) / 2;
    return nowMs - Math.min(4 * MINUTE_MS, warnMs / 2);
  }

  const asOfMs = newestRecordMs();
  const after = (limitMs?: number | null) =>
    asOfMs === null || !limitMs ? null : toIso(asOfMs + limitMs);
  let problem: SourceFreshness["problem"] = null;
  if (asOfMs === null) {
    problem = { reason: "no-record", meaning: "No load has been recorded for this source." };
  } else if (status === "unknown") {
    problem = { reason: "unreachable", meaning: "The database could not be reached." };
  }
  const source = {
    id,
    label: id,
    owner: null,

    asOfDay: null,
    lastLoadedAt: null,
    measuredAt: toIso(nowMs),
    dueAt: null,
    warnAt: after(limits?.warnAfterMs),
    staleAt: after(staleMs),
    hasSla: limits !== null,
    problem,
    ...fields,
    asOf: toIso(asOfMs),
  };
  const actual = statusAt(source, nowMs);
  if (status && status !== actual) {
    refuse(`its age and SLA make it ${actual}, not ${status}; change one or leave out the status`);
  }
  return { ...source, status: actual };
}
