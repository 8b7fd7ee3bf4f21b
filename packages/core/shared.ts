// What the other packages may use of core. The public names are in index.ts.
export { ageInWords, ageUnit, formatAge, unitsAgo } from "./age.js";
export {
  adviseDuration,
  DAY_MS,
  exactUnit,
  HOUR_MS,
  MAX_DURATION_MS,
  MINUTE_MS,
  parseDuration,
  type Duration,
} from "./duration.js";
export { formatInstant, formatUnits } from "./formatters.js";
export type { History, Incident, PastReading, TimeInStatus, Trouble } from "./history.js";
export { lengthText, limitText } from "./length-text.js";
export { completeLimits, parsePlainSla, type Limits, type PlainSla } from "./limits.js";
export { isSafeLink } from "./link.js";
export {
  completeQuery,
  countByFilter,
  DEFAULT_PAGE_SIZE,
  listingOf,
  matching,
  TABLE_FILTERS,
  type Listable,
  type Listing,
  type TableFilter,
  type TableQuery,
} from "./listing.js";
export { append, chunk, groupBy, kept } from "./lists.js";
export type { DashboardId, Register, SourceId } from "./register.js";
export {
  toIso,
  type FreshnessSnapshot,
  type GroupFreshness,
  type Notice,
  type Problem,
  type Reason,
  type SourceFreshness,
  type Status,
} from "./snapshot.js";
export {
  evidenceOf,
  isCalm,
  isWorse,
  judge,
  lacksRows,
  MAX_DRIFT_MS,
  rollUp,
  rollUpVerdicts,
  statusAt,
  worstFirst,
  type Evidence,
  type Verdict,
} from "./status.js";
export {
  fromOffset,
  isPlaceholder,
  MAX_TIMESTAMP_LENGTH,
  NUMBER,
  parseCommonTimestamp,
  resolveTime,
  splitCommonForm,
  type TimeFault,
  type TimeFields,
  type Timestamp,
  type WrittenTime,
} from "./timestamp.js";
