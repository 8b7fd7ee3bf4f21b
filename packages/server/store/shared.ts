// What the monitor, insights and the command line may use of the store.
export type { DeliveryHealth, DeliveryProgress } from "./alerts/deliveries.js";
export type { AlertCommit, StateRow } from "./alerts/index.js";
export { keyInVersion1 } from "./alerts/schema.js";
export type { OverKey } from "./definitions.js";
export type { History, PastReading } from "./history.js";
export type { Incident, IncidentRow, Trouble } from "./incidents.js";
export type { Store } from "./index.js";
export { createPace } from "./pace.js";
export type { IncidentQuery } from "./past.js";
export type { Span, TimeInStatus, TimeRange } from "./spans.js";
