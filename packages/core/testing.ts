import {
  adviseDuration,
  DAY_MS,
  HOUR_MS,
  MINUTE_MS,
  parseDuration,
  type Duration,
} from "./duration.js";
import { parsePlainSla, type PlainSla } from "./limits.js";
import type { DashboardId, SourceId } from "./register.js";
import {
  toIso,
  type FreshnessSnapshot,
  type GroupFreshness,
  type Notice,
  type SourceFreshness,
  type Status,
} from "./snapshot.js";
import { rollUp, statusAt } from "./status.js";

/** A status, or one of the calm states, whose status is `unknown`. */
export type FakeState = Status | "first-load" | "paused";

/** A source to fake: a status or an age, and any field of `SourceFreshness` to set outright. */
export interface FakeSource extends Partial<
  Omit<SourceFreshness, "id" | "status" | "groups" | "upstream" | "notice">
> {
  status?: FakeState;
  /** How old the newest record is. Default: one that gives `status`, or 3 days before `synced`. */
  age?: Duration;
  /** How long ago the last good sync was. */
  synced?: Duration;
  /** With `synced`: how long the source may bring nothing. Default: without end. */
  quietFor?: Duration | null;
  /** How long ago a run failed, after the last good one. */
  failed?: Duration;
  /** Default: `"2h"`. */
  sla?: PlainSla;
  /**
   * The age of each group, or null for one with no rows, as in `{ eu: "5h", us: "4m" }`. The source
   * is then as old as its oldest group.
   */
  groups?: Record<string, Duration | null> | SourceFreshness["groups"];
  /** The late source that this one was built from, or only its id. */
  upstream?: string | SourceFreshness["upstream"];
  /** A notice, or only its text. */
  notice?: string | (Pick<Notice, "text"> & Partial<Notice>) | null;
}

type FakeSources = { [Id in SourceId]?: FakeState | FakeSource };

export interface FakeSnapshotOptions {
  /** The server's clock. Default: the current time. */
  now?: Date | number;
  dashboard?: DashboardId;
  /** Whose snapshot it is. As from the server, its sources then have no `owner`. */
  tenant?: string | number;
}

const STATUSES = ["fresh", "warning", "stale", "unknown", "first-load", "paused"];

const MEANINGS = {
  "no-record": "No load has been recorded for this source.",
  "missing-group": "A part of this source has no records.",
  unreachable: "The database could not be reached.",
  "first-load": "The first load has not arrived yet.",
  paused: "Updates are paused.",
};

/** As many as the server lists. */
const LISTED_GROUPS = 10;

/**
 * A snapshot in any state, for tests and stories.
 *
 * @example fakeSnapshot("stale") // one source, "orders"
 * @example fakeSnapshot({ orders: "fresh", inventory: { age: "30h", sla: "26h", owner: "ops" } })
 */
export function fakeSnapshot(
  sources: FakeState | FakeSources = "fresh",
  { now = Date.now(), dashboard, tenant }: FakeSnapshotOptions = {},
): FreshnessSnapshot {
  const nowMs = Number(now);
  const faked = Object.entries(typeof sources === "string" ? { orders: sources } : sources).map(
    ([id, fake = "fresh"]) =>
      fakeSource(id, typeof fake === "string" ? { status: fake } : fake, nowMs),
  );
  return {
    version: 1,
    now: new Date(nowMs).toISOString(),
    dashboard: dashboard ?? null,
    ...(tenant !== undefined && { tenant: String(tenant) }),
    ...rollUp(faked, nowMs),
    sources: tenant === undefined ? faked : faked.map((source) => ({ ...source, owner: null })),
  };
}

function isListed(groups: object): groups is NonNullable<SourceFreshness["groups"]> {
  return "oldest" in groups && Array.isArray(groups.oldest);
}

function fakeSource(id: string, fake: FakeSource, nowMs: number): SourceFreshness {
  const { status, age, sla = "2h", groups: givenGroups, upstream, notice, ...others } = fake;
  const { synced, quietFor, failed, ...fields } = others;
  const refuse = (why: string): never => {
    throw new Error(`fakeSnapshot: ${id}: ${why}`);
  };
  if (status && !STATUSES.includes(status)) {
    refuse(`"${status}" is not a status; try one of ${STATUSES.join(", ")}`);
  }
  const limits = parsePlainSla(sla, adviseDuration);
  const warnMs = limits?.warnAfterMs ?? 2 * HOUR_MS;
  const staleMs = limits?.staleAfterMs ?? null;

  const isCalm = status === "first-load" || status === "paused";
  const lengthOf = (text: Duration, name: string) =>
    parseDuration(text) ?? refuse(`cannot read ${name} "${text}"; ${adviseDuration(text)}`);
  const ago = (text: Duration, name = "age") => nowMs - lengthOf(text, name);
  const syncMs = synced ? ago(synced, "synced") : Date.parse(fields.syncedAt ?? "") || -Infinity;
  const quietMs = quietFor ? lengthOf(quietFor, "quietFor") : Infinity;
  const judgedMs = (atMs: number) => Math.max(atMs, Math.min(syncMs, atMs + quietMs));

  function timesOf(atMs: number | null): Omit<GroupFreshness, "key"> {
    const after = (limitMs?: number | null) =>
      atMs === null || !limitMs || isCalm ? null : toIso(judgedMs(atMs) + limitMs);
    return { asOf: toIso(atMs), warnAt: after(limits?.warnAfterMs), staleAt: after(staleMs) };
  }

  function fakeGroups(ages: Record<string, Duration | null>) {
    const all = Object.entries(ages)
      .map(([key, groupAge]) => ({ key, atMs: groupAge === null ? null : ago(groupAge) }))
      .sort((a, b) => (a.atMs ?? 0) - (b.atMs ?? 0))
      .map(({ key, atMs }) => ({ key, ...timesOf(atMs) }));
    return { count: all.length, oldest: all.slice(0, LISTED_GROUPS) };
  }
  const groups = !givenGroups || isListed(givenGroups) ? givenGroups : fakeGroups(givenGroups);

  function newestRecordMs(): number | null {
    if (fields.asOf === null) return null;
    const given = fields.asOf ?? fields.asOfDay ?? fields.asOfMonth;
    if (given) return Date.parse(given) || refuse(`cannot read "${given}"; use ISO 8601`);
    if (age !== undefined) return ago(age);
    const oldestGroup = groups?.oldest.find((group) => group.asOf)?.asOf;
    if (oldestGroup) return Date.parse(oldestGroup);
    if (status === "unknown" || status === "first-load") return null;
    if (synced) return syncMs - 3 * DAY_MS;
    if (status === "stale") return nowMs - 2 * (staleMs ?? warnMs);
    if (status === "warning") return nowMs - (warnMs + (staleMs ?? 2 * warnMs)) / 2;
    return nowMs - Math.min(4 * MINUTE_MS, warnMs / 2);
  }

  const asOfMs = newestRecordMs();
  let reason: keyof typeof MEANINGS | null = null;
  if (isCalm) reason = status;
  else if (groups?.oldest.some((group) => !group.asOf)) reason = "missing-group";
  else if (asOfMs === null) reason = "no-record";
  else if (status === "unknown") reason = "unreachable";
  const source = {
    id,
    label: id,
    owner: null,
    asOfDay: fields.asOfMonth ? `${fields.asOfMonth}-01` : null,
    lastLoadedAt: null,
    measuredAt: toIso(nowMs),
    dueAt: null,
    ...timesOf(asOfMs),
    ...(asOfMs && syncMs > asOfMs && { syncedAt: toIso(judgedMs(asOfMs)) }),
    ...(asOfMs && syncMs > asOfMs + quietMs && { lastSyncAt: toIso(syncMs) }),
    ...(failed && { failedAt: toIso(ago(failed, "failed")) }),
    hasSla: limits !== null,
    problem: reason && { reason, meaning: MEANINGS[reason] },
    ...(groups && { groups }),
    ...(upstream && {
      upstream: typeof upstream === "string" ? { id: upstream, label: upstream } : upstream,
    }),
    ...(notice && {
      notice: {
        url: null,
        from: null,
        until: null,
        ...(typeof notice === "string" ? { text: notice } : notice),
      },
    }),
    ...fields,
    asOf: toIso(asOfMs),
  };
  const actual = statusAt(source, nowMs);
  if (status && !isCalm && status !== actual) {
    refuse(`its age and SLA make it ${actual}, not ${status}; change one or leave out the status`);
  }
  return { ...source, status: actual };
}
