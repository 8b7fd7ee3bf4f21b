export type { TableOrigin } from "../config/source.js";
export { inspectRows } from "./rows.js";
export type { Sample, SampledTime, TimeColumn } from "./sample.js";
export { serverZoneOf } from "./server-zone.js";
export { InspectedTable } from "./table.js";
export { queriesOf } from "../probe/gate.js";
