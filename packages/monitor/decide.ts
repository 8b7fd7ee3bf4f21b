import type { SourceFreshness } from "../core/shared.js";
import { append } from "../server/shared.js";
import type { Alert, Severity } from "./alert.js";
import { composeAlert, type News } from "./compose.js";
import { isOutage, type Sighting } from "./sighting.js";
import { advance, openIncidentOf, UNEVENTFUL, type TrackedIncident, type Watch } from "./watch.js";

export interface Decision {
  /** The watches that changed. */
  watches: Map<string, Watch>;
  alerts: Alert[];
}

export interface Rules {
  confirmAfterMs: number;
  isMuted(source: SourceFreshness, atMs: number): boolean;
}

/** A source that is, or just was, in trouble. */
interface Case {
  seen: Sighting;
  before: Watch;
  after: Watch;
  isMuted: boolean;
}

function isConfirmed({ seen, before }: Case, { confirmAfterMs }: Rules): boolean {
  return seen.reason === null || seen.atMs - (before.unknownSinceMs ?? seen.atMs) >= confirmAfterMs;
}

/** When the owner heard of the outage that this source was still in at its last check. */
function outageToldAt({ before }: Case): number | null {
  const toldAtMs = openIncidentOf(before)?.outageToldAtMs ?? -Infinity;
  return toldAtMs >= (before.unknownSinceMs ?? Infinity) ? toldAtMs : null;
}

function kindOfNews({ seen, before }: Case): Alert["kind"] | null {
  const told = openIncidentOf(before)?.told ?? null;
  if (told === null) return "opened";
  return seen.status === "stale" && told !== "critical" ? "escalated" : null;
}

function tell(one: Case, told: Severity, more?: Partial<TrackedIncident>): News {
  const previous = one.after.incident!.told;
  const incident = { ...one.after.incident!, told, ...more };
  one.after = { ...one.after, incident };
  return { seen: one.seen, incident, previous };
}

/** Once any failing source is due for an alert, all that fail with it go into that one message. */
function tellOutage(failing: readonly Case[], rules: Rules, nowMs: number): Alert[] {
  const down = new Map<unknown, number>();
  for (const one of failing) {
    const toldAtMs = outageToldAt(one);
    if (toldAtMs !== null && one.seen.reason === "unreachable")
      down.set(one.seen.database, toldAtMs);
  }
  function include(one: Case, outageToldAtMs: number, isStale = false): News {
    one.after = advance(one.before, one.seen, true);
    const told = isStale ? "critical" : (one.after.incident!.told ?? "warning");
    return tell(one, told, { outageToldAtMs: Math.max(outageToldAtMs, one.after.unknownSinceMs!) });
  }

  const untold: Case[] = [];
  for (const one of failing) {
    if (one.isMuted || outageToldAt(one) !== null) continue;
    // A source with a longer cache finds out later that its database is down, which is no news.
    const { database, reason } = one.seen;
    if (database && reason === "unreachable" && down.has(database))
      include(one, down.get(database)!);
    else untold.push(one);
  }
  if (!untold.some((one) => !one.seen.isPending && isConfirmed(one, rules) && kindOfNews(one))) {
    return [];
  }
  const kind = untold.some((one) => kindOfNews(one) === "opened") ? "opened" : "escalated";
  const news = untold.map((one) =>
    include(one, nowMs, kind === "escalated" && one.seen.status === "stale"),
  );
  return [composeAlert(kind, news, nowMs)];
}

function newsOf(one: Case, rules: Rules): [Alert["kind"], News] | null {
  const { seen, before, after } = one;
  if (seen.status === "fresh") {
    const told = openIncidentOf(before)?.told;
    // Even when muted: whoever heard of the incident must hear of its end.
    return told && !openIncidentOf(after) ? ["resolved", tell(one, told)] : null;
  }
  const kind = !one.isMuted && isConfirmed(one, rules) && kindOfNews(one);
  return kind ? [kind, tell(one, seen.status === "stale" ? "critical" : "warning")] : null;
}

function decideForOwner(cases: readonly Case[], rules: Rules, nowMs: number): Alert[] {
  // Sources that went down together come back together, so the quick ones wait for the slow.
  const awaited = new Set(cases.filter(({ seen }) => seen.isPending).map(outageToldAt));
  awaited.delete(null);
  const alerts: Alert[] = [];
  const afterOutage = new Map<Alert["kind"], News[]>();
  for (const one of cases) {
    if (one.seen.isPending || awaited.has(outageToldAt(one))) continue;
    one.after = advance(one.before, one.seen, isConfirmed(one, rules));
    const found = isOutage(one.seen) ? null : newsOf(one, rules);
    if (!found) continue;
    const [kind, news] = found;
    // A source that is no longer watched must not be counted among those that are fresh again.
    const isAlone = news.incident.outageToldAtMs === null || !one.seen.source.hasSla;
    if (isAlone) alerts.push(composeAlert(kind, [news], nowMs));
    else append(afterOutage, kind, news);
  }
  for (const [kind, news] of afterOutage) alerts.push(composeAlert(kind, news, nowMs));
  const failing = cases.filter(({ seen }) => isOutage(seen));
  return [...alerts, ...tellOutage(failing, rules, nowMs)];
}

/** What some checks change, and what owners must hear of it. Pure, so it can be done again. */
export function decide(
  sightings: Iterable<Sighting>,
  watches: ReadonlyMap<string, Watch>,
  rules: Rules,
  nowMs: number,
): Decision {
  const byOwner = new Map<string | null, Case[]>();
  for (const seen of sightings) {
    const { id, owner } = seen.source;
    const before = watches.get(id) ?? UNEVENTFUL;
    const isCalm = before.unknownSinceMs === null && !openIncidentOf(before);
    if (seen.turn < before.turn || (isCalm && seen.status === "fresh")) continue;
    const one = { seen, before, after: before, isMuted: rules.isMuted(seen.source, seen.atMs) };
    append(byOwner, owner, one);
  }

  const alerts = [...byOwner.values()].flatMap((cases) => decideForOwner(cases, rules, nowMs));
  const changed = new Map<string, Watch>();
  for (const { seen, before, after } of [...byOwner.values()].flat()) {
    if (JSON.stringify(after) === JSON.stringify(before)) continue;
    changed.set(seen.source.id, { ...after, turn: seen.turn });
  }
  return { watches: changed, alerts };
}
