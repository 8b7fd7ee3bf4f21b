// How the server finds and reads a table, so that `init` and `doctor` look at the same rows.
export type { TableOrigin } from "../config/source.js";
export { failureOf, queriesOf } from "./gate.js";
export { databaseFor, tableFor } from "./location.js";
export { serverZoneIn } from "./server-zone.js";
export { asText, enclose } from "./sql.js";
export { columnNamed } from "./table.js";
export { isAuto, isLoadTime, mayHoldPastTimes, rankTimeColumns, runsIn } from "./time-column.js";
export { keyOfName, tablesUnder } from "./views.js";
