import type { FreshnessSnapshot } from "../core/snapshot.js";

// With its zone, or the viewer's would be assumed.
const isInstant = (value: string) => Date.parse(value) < Infinity && String(value).endsWith("Z");
const isText = (value: unknown) => typeof value === "string";

/** Whether some JSON is safe to judge and to draw. A login page or another API's answer is not. */
export function isSnapshot(value: unknown): value is FreshnessSnapshot {
  const snapshot = value as FreshnessSnapshot | null;
  return (
    snapshot?.version === 1 &&
    isInstant(snapshot.now) &&
    Array.isArray(snapshot.sources) &&
    snapshot.sources.every(
      (source) =>
        source &&
        [
          source.id,
          source.label,
          source.owner ?? "",
          source.problem ? source.problem.meaning : "",
        ].every(isText) &&
        [
          source.asOf,
          source.asOfDay && `${source.asOfDay}T00:00Z`,
          source.lastLoadedAt,
          source.measuredAt,
          source.dueAt,
          source.warnAt,
          source.staleAt,
        ].every((instant) => instant == null || isInstant(instant)),
    )
  );
}
