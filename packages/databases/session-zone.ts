/**
 * For an engine that cannot name its session's zone inside a query: whether midnight there is
 * midnight in UTC, in winter and in summer. `beginsInUtc` gives that condition for one day.
 */
export function sessionZone(beginsInUtc: (day: string) => string): string {
  const isUtc = `${beginsInUtc("2025-01-01")} AND ${beginsInUtc("2025-07-01")}`;
  return `CASE WHEN ${isUtc} THEN 'UTC' ELSE 'the zone of its timezone parameter' END`;
}
