// Metrics have an entry of their own, prometheus.ts, so that only their users need prom-client.
export { cadenceOf, type Cadence } from "./cadence.js";
export {
  buildReport,
  type FreshnessReport,
  type ReportOptions,
  type SourceReport,
} from "./report.js";
