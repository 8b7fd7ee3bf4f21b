import type { FreshnessSnapshot, GroupFreshness, SourceFreshness } from "../core/shared.js";

const isText = (value: unknown) => typeof value === "string";
// With a zone, or a bare day, lest the viewer's zone be assumed.
const isInstant = (value: unknown) =>
  isText(value) && /Z|[+-][\d:]+$/.test(value) && Date.parse(value) < Infinity;
const areInstants = (...values: unknown[]) => values.every((value) => !value || isInstant(value));

function isGroup(group: GroupFreshness | null) {
  return group && isText(group.key ?? "") && areInstants(group.asOf, group.warnAt, group.staleAt);
}

function isSource(source: SourceFreshness | null) {
  if (!source) return false;
  const { asOf, asOfDay, lastLoadedAt, measuredAt, dueAt, warnAt, staleAt } = source;
  const { id, label, owner, problem, groups, upstream, notice } = source;
  return (
    [id, label, owner ?? ""].every(isText) &&
    areInstants(asOf, asOfDay, lastLoadedAt, measuredAt, dueAt, warnAt, staleAt) &&
    areInstants(source.syncedAt, source.lastSyncAt, source.failedAt) &&
    (!problem || isText(problem.meaning ?? "")) &&
    (!groups || groups.oldest?.every?.(isGroup)) &&
    (!upstream || isText(upstream.label)) &&
    (!notice || (isText(notice.text) && areInstants(notice.from, notice.until)))
  );
}

/** A login page or another API's JSON is not one, nor is anything that could not be drawn. */
export function isSnapshot(value: unknown): value is FreshnessSnapshot {
  const snapshot = value as FreshnessSnapshot | null;
  return snapshot?.version === 1 && isInstant(snapshot.now) && snapshot.sources?.every?.(isSource);
}

/** Whether a snapshot is of the dashboard and the tenant that are expected, where they are. */
export function isFor(snapshot: FreshnessSnapshot, dashboard?: string, tenant?: string): boolean {
  return (
    (!dashboard || dashboard === (snapshot.dashboard ?? dashboard)) &&
    (tenant === undefined || tenant === snapshot.tenant)
  );
}
