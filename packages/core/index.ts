export { formatAge } from "./age.js";
export type { Duration } from "./duration.js";
export { listSources, type Listing, type TableFilter, type TableQuery } from "./listing.js";
export type {
  FreshnessSnapshot,
  GroupFreshness,
  Notice,
  Problem,
  Reason,
  SourceFreshness,
  Status,
} from "./snapshot.js";
export { rollUp, statusAt, type RollUp } from "./status.js";
