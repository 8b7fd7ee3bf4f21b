import type { Connect } from "../../databases/shared.js";

/**
 * The engines that have a server, by the scheme of their URL. To add one, give it a folder in
 * `databases/` whose `url.ts` exports `connect`, and a row here. Only the one in use is loaded.
 */
export const ENGINES: Record<string, () => Promise<{ connect: Connect }>> = {
  postgres: () => import("../../databases/postgres/url.js"),
  mysql: () => import("../../databases/mysql/url.js"),
  trino: () => import("../../databases/trino/url.js"),
  snowflake: () => import("../../databases/snowflake/url.js"),
  bigquery: () => import("../../databases/bigquery/url.js"),
  clickhouse: () => import("../../databases/clickhouse/url.js"),
  redshift: () => import("../../databases/redshift/url.js"),
};

/** Other schemes that mean the same. */
export const ALIASES: Record<string, string> = { postgresql: "postgres", mariadb: "mysql" };
