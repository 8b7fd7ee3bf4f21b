export type {
  FreshnessSnapshot,
  Problem,
  Reason,
  SourceFreshness,
  Status,
} from "../core/shared.js";
export { checkFreshness, type CheckResult, type FreshnessRule } from "./check-freshness.js";
export type { DashboardOptions, FreshnessOptions } from "./config/config.js";
export { ConfigError } from "./config/options.js";
export type { Database } from "./database.js";
export { discoverSources, type DiscoverOptions } from "./importers/comments/discover.js";
export type { NoticeOptions } from "./config/notice.js";
export { createFreshness, type Freshness, type LoadOptions } from "./freshness.js";
export { freshnessTypeDefs } from "./graphql.js";
export type { Dataset } from "./http/dataset.js";
export {
  createHandler,
  type Access,
  type Authorize,
  type Handler,
  type HandlerContext,
  type HandlerOptions,
} from "./http/handler.js";
export { toNodeListener } from "./http/node-listener.js";
export type { Scope } from "./registry/scope.js";
export type { SlaOption } from "./sla/sla.js";
export type { SourceOptions } from "./config/source-options.js";
