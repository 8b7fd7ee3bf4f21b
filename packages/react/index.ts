export type {
  Duration,
  FreshnessSnapshot,
  Problem,
  Reason,
  SourceFreshness,
  Status,
} from "../core/shared.js";
export { FreshnessBadge, type FreshnessBadgeProps } from "./badge.js";
export { StaleBanner, type StaleBannerProps } from "./banner.js";
export type { Messages } from "./messages.js";
export type { Fetcher } from "./options.js";
export { FreshnessProvider, type FreshnessProviderProps } from "./provider.js";
export { useFreshness } from "./use-freshness.js";
export type { Freshness } from "./view.js";
