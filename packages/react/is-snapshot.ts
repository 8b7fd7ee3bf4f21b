import type { FreshnessSnapshot } from "../core/shared.js";

const isText = (value: unknown) => typeof value === "string";
// With a zone, or a bare day, lest the viewer's zone be assumed.
const isInstant = (value: string) => /Z|[+-][\d:]+$/.test(value) && Date.parse(value) < Infinity;

/** A login page, another API's JSON or another dashboard's snapshot is not one. */
export function isSnapshot(value: unknown, dashboard?: string): value is FreshnessSnapshot {
  const snapshot = value as FreshnessSnapshot | null;
  return (
    snapshot?.version === 1 &&
    (!dashboard || dashboard === (snapshot.dashboard ?? dashboard)) &&
    isInstant(snapshot.now) &&
    snapshot.sources?.every?.(
      (source) => isText(source?.id) && isText(source.label) && isText(source.owner ?? ""),
    )
  );
}

/** Apart from `isSnapshot`, which runs while rendering and so cannot afford to parse every time. */
export function hasReadableTimes(snapshot: FreshnessSnapshot): boolean {
  return snapshot.sources.every(
    ({ asOf, asOfDay, lastLoadedAt, measuredAt, dueAt, warnAt, staleAt }) =>
      [asOf, asOfDay, lastLoadedAt, measuredAt, dueAt, warnAt, staleAt].every(
        (time) => !time || isInstant(time),
      ),
  );
}
