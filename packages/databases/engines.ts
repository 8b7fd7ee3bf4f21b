import type { Connect } from "./url.js";

/**
 * The engines that have a server, by the scheme of their URL. To add one, give it a folder
 * whose `url.ts` exports `connect`, and a row here. Only the one in use is loaded.
 */
export const ENGINES: Record<string, () => Promise<{ connect: Connect }>> = {
  postgres: () => import("./postgres/url.js"),
  mysql: () => import("./mysql/url.js"),
  trino: () => import("./trino/url.js"),
  snowflake: () => import("./snowflake/url.js"),
  bigquery: () => import("./bigquery/url.js"),
  clickhouse: () => import("./clickhouse/url.js"),
  redshift: () => import("./redshift/url.js"),
};

/** Other schemes that mean the same. */
export const ALIASES: Record<string, string> = { postgresql: "postgres", mariadb: "mysql" };
