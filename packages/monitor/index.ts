export { buildReport, type FreshnessReport, type SourceReport } from "../insights/index.js";
export { DeliveryError, type Alert, type AlertIncident, type Notifier } from "./alert.js";
export type { TestResult } from "./delivery/test-alert.js";
export { createMonitor, type Monitor } from "./monitor.js";
export { alertmanager } from "./notifiers/alertmanager.js";
export { email } from "./notifiers/email.js";
export { slack } from "./notifiers/slack.js";
export { webhook } from "./notifiers/webhook.js";
export type { MonitorOptions } from "./options.js";
