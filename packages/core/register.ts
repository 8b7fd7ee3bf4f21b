/**
 * Names your instance, so that browser code takes only its ids. Without it, any text compiles.
 *
 * ```ts
 * declare module "freshness-kit" {
 *   interface Register {
 *     freshness: typeof freshness;
 *   }
 * }
 * ```
 */
export interface Register {}

type RegisteredIds = Register extends { freshness: { "~ids"?: infer Ids } }
  ? NonNullable<Ids>
  : unknown;

/** The id of a source of the registered instance. */
export type SourceId = RegisteredIds extends { source: infer Id extends string } ? Id : string;

/** The id of one of its dashboards. */
export type DashboardId = RegisteredIds extends { dashboard: infer Id extends string }
  ? Id
  : string;
