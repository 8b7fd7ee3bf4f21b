// Metrics have an entry of their own, prometheus.ts, so that only their users need prom-client.
export { cadenceOf } from "./cadence.js";
export { buildReport, type FreshnessReport, type SourceReport } from "./report.js";
export { conditionOf } from "./condition.js";
