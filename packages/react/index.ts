export type { Coverage, DisplayState, Fetcher, Message, PluralForms } from "../client/index.js";
export type {
  Duration,
  FreshnessSnapshot,
  GroupFreshness,
  Notice,
  Problem,
  Reason,
  SourceFreshness,
  Status,
} from "../core/shared.js";
export { FreshnessBadge, type FreshnessBadgeProps } from "./badge.js";
export { StaleBanner, type StaleBannerProps } from "./banner.js";
export type { Messages } from "./messages.js";
export { FreshnessProvider, type FreshnessProviderProps } from "./provider.js";
export { FreshnessTile, type FreshnessTileProps } from "./tile.js";
export { useFreshness, type FreshnessSummary } from "./use-freshness.js";
