/**
 * For an engine that cannot name its session's zone inside a query: whether midnight there is
 * midnight in UTC, in winter and in summer. `type` is its type for an instant.
 */
export function sessionZone(type: string): string {
  const agrees = (day: string): string =>
    `CAST('${day} 00:00:00' AS ${type}) = CAST('${day} 00:00:00+00:00' AS ${type})`;
  const isUtc = `${agrees("2025-01-01")} AND ${agrees("2025-07-01")}`;
  return `CASE WHEN ${isUtc} THEN 'UTC' ELSE 'the zone of its timezone parameter' END`;
}
