export type { Alert, AlertIncident, Notifier } from "./alert.js";
export { createMonitor, type Monitor } from "./monitor.js";
export { alertmanager } from "./notifiers/alertmanager.js";
export { email } from "./notifiers/email.js";
export { slack } from "./notifiers/slack.js";
export { webhook } from "./notifiers/webhook.js";
export type { MonitorOptions } from "./options.js";
export { buildReport, type FreshnessReport, type SourceReport } from "../insights/report.js";
