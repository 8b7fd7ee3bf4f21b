import type { ClickHouseClient } from "@clickhouse/client";
import type { BigQuery } from "@google-cloud/bigquery";
import type { Client, Pool } from "pg";
import type { Connection, createPool } from "snowflake-sdk";
import { bigquery } from "../../packages/databases/bigquery/index.js";
import { clickhouse } from "../../packages/databases/clickhouse/index.js";
import { redshift } from "../../packages/databases/redshift/index.js";
import { snowflake } from "../../packages/databases/snowflake/index.js";
import { sqlEngine } from "../../packages/databases/sql/index.js";

// Each maker's own client fits, with no cast.
declare const clients: {
  bigquery: BigQuery;
  clickhouse: ClickHouseClient;
  pgClient: Client;
  pgPool: Pool;
  snowflake: Connection;
  snowflakePool: ReturnType<typeof createPool>;
};

bigquery(clients.bigquery, { dataset: "shop" });
clickhouse(clients.clickhouse);
redshift(clients.pgPool, { billed: false });
snowflake(clients.snowflake);
snowflake(clients.snowflakePool);
sqlEngine({ dialect: "postgres", query: async (sql) => (await clients.pgPool.query(sql)).rows });

// @ts-expect-error A single client is not a pool.
redshift(clients.pgClient);
// @ts-expect-error There is no such dialect.
sqlEngine({ dialect: "oracle", query: () => [] });
