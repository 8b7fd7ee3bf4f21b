export { formatAge } from "./age.js";
export type { Duration } from "./duration.js";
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
