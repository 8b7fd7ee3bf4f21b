// What the monitor, insights and the command line may use of the server. Not public: see index.ts.
export { NO_ANNOTATIONS, type Annotations } from "./config/annotations.js";
export { MAX_SOURCES, timerOption, type FreshnessOptions } from "./config/config.js";
export {
  ConfigError,
  duration,
  fix,
  isRecord,
  keyed,
  listOf,
  notASource,
  parseOptions,
  show,
  strictOptions,
  suggest,
  text,
  type OptionPath,
} from "./config/options.js";
export { parseTenant, toTenant, type TenantInput } from "./config/tenant.js";
export { toId } from "./config/ids.js";
export { definitionOf, type Source, type TableOrigin } from "./config/source.js";
export type { DatabaseOption } from "./config/source-options.js";
export type { ColumnInfo, Database, TableInfo } from "./database.js";
export { createConsoleLog, describeError, maskCredentials } from "./errors.js";
export { createInstance, type Freshness, type RecordOptions } from "./freshness.js";
export type { Admit, Caller } from "./http/call.js";
export { historyFailure } from "./http/history-route.js";
export { scopeOfRequest } from "./http/input.js";
export { toNodeListener } from "./http/node-listener.js";
export { HttpError, respond, respondJson } from "./http/response.js";
export { createRouter } from "./http/router.js";
export { Discovery, type DiscoveryOptions } from "./importers/comments/discovery.js";
export { listTables } from "./importers/comments/tables.js";
export { importProject, projectOptions, type DbtImport } from "./importers/dbt/project.js";
export { joinSources } from "./importers/join.js";
export { fromWritten } from "./importers/written.js";
export { inspectRows } from "./inspection/rows.js";
export type { Sample, SampledTime, TimeColumn } from "./inspection/sample.js";
export { serverZoneOf } from "./inspection/server-zone.js";
export { InspectedTable } from "./inspection/table.js";
export { queriesOf } from "./probe/gate.js";
export { diagnose, explain, isFailure, type Diagnosis } from "./problems.js";
export type { Scope, Selected } from "./registry/scope.js";
export { withoutEntry, type Assessment } from "./registry/assess.js";
export type { Entry } from "./registry/entry.js";
export { runtimeOf, storeOf, type Runtime } from "./runtime.js";
export { parseSchedule, type Schedule } from "./sla/schedule.js";
export { createSlaParser, type Sla, type SlaOption } from "./sla/sla.js";
export { limitText } from "./sla/limit-text.js";
export type { DeliveryHealth, DeliveryProgress } from "./store/alerts/deliveries.js";
export type { AlertCommit, StateRow } from "./store/alerts/index.js";
export { keyInVersion1 } from "./store/alerts/schema.js";
export type { OverKey } from "./store/definitions.js";
export type { History, PastReading } from "./store/history.js";
export type { Incident, IncidentRow, Trouble } from "./store/incidents.js";
export type { Store } from "./store/index.js";
export { createPace } from "./store/pace.js";
export type { IncidentQuery } from "./store/past.js";
export type { Span, TimeInStatus, TimeRange } from "./store/spans.js";
export { parseTime } from "./time/timestamp.js";
export { isTimeZone, timeZoneOption, toWall } from "./time/zone.js";
export { inForeground, waitFor, withDeadline } from "./timers.js";
