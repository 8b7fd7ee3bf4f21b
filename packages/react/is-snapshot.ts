import type { FreshnessSnapshot } from "../core/snapshot.js";

const isText = (value: unknown) => typeof value === "string";
// With a zone, or a bare day, lest the viewer's zone be assumed.
const isInstant = (value: string) =>
  isText(value) && /Z|[+-][\d:]+$/.test(value) && Date.parse(value) < Infinity;

/** Whether some JSON is safe to judge and to draw. A login page or another API's answer is not. */
export function isSnapshot(value: unknown): value is FreshnessSnapshot {
  const snapshot = value as FreshnessSnapshot | null;
  return (
    snapshot?.version === 1 &&
    isInstant(snapshot.now) &&
    snapshot.sources?.every?.(
      (source) =>
        [source?.id, source?.label, source?.owner ?? ""].every(isText) &&
        Object.entries(source).every(
          ([name, field]) => !field || !/At$|^asOf/.test(name) || isInstant(field),
        ),
    )
  );
}
