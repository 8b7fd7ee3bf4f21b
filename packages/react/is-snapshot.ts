import type { FreshnessSnapshot } from "../core/snapshot.js";

const isText = (value: unknown) => typeof value === "string";
// In UTC or a bare day, or the viewer's zone would be assumed.
const isInstant = (value: string) =>
  isText(value) && /(Z|^[\d-]{10})$/.test(value) && Date.parse(value) < Infinity;

/** Whether some JSON is safe to judge and to draw. A login page or another API's answer is not. */
export function isSnapshot(value: unknown): value is FreshnessSnapshot {
  const snapshot = value as FreshnessSnapshot | null;
  return (
    snapshot?.version === 1 &&
    isInstant(snapshot.now) &&
    Array.isArray(snapshot.sources) &&
    snapshot.sources.every(
      (source) =>
        [source?.id, source?.label, source?.owner ?? ""].every(isText) &&
        Object.entries(source).every(
          ([name, field]) => !field || !/At$|^asOf/.test(name) || isInstant(field),
        ),
    )
  );
}
