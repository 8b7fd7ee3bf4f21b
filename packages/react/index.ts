export type {
  Coverage,
  DisplayState,
  Fetcher,
  FetcherRequest,
  Message,
  PluralForms,
} from "../client/index.js";
export type {
  DashboardId,
  Duration,
  FreshnessSnapshot,
  GroupFreshness,
  Listing,
  Notice,
  Problem,
  Reason,
  Register,
  SourceFreshness,
  SourceId,
  Status,
  TableFilter,
  TableQuery,
} from "../core/shared.js";
export { FreshnessBadge, type FreshnessBadgeProps } from "./badge.js";
export { StaleBanner, type StaleBannerProps } from "./banner.js";
export type { Messages } from "./messages.js";
export { FreshnessProvider, type FreshnessProviderProps } from "./provider.js";
export type { TableColumn } from "./table/row.js";
export { FreshnessTable, type FreshnessTableProps } from "./table/table.js";
export { FreshnessTile, type FreshnessTileProps } from "./tile.js";
export type { SourceHistory } from "./timeline/history.js";
export { FreshnessTimeline, type FreshnessTimelineProps } from "./timeline/timeline.js";
export type { HistoryRequest } from "./timeline/use-history.js";
export type { FreshnessMeta } from "./query-meta.js";
export { useFreshness, type FreshnessSummary } from "./use-freshness.js";
export type { OwnData } from "./use-own-data.js";
