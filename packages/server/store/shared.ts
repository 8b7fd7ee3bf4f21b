// What the monitor, insights and the command line may use of the store.
export type { IncidentDetails, IncidentQuery } from "./incidents.js";
export type { Store } from "./index.js";
export { createPace } from "./pace.js";
export { CREATE_DISCOVERED, OWN_TABLES } from "./schema/tables.js";
export { rangeOf, type Span, type TimeRange } from "./spans.js";
export { inParts, insertAll, NO_TENANT, overwrite, toNumber, type Sql } from "./sql.js";
