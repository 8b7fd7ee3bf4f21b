import * as v from "valibot";
import { fix, parseOptions, strictOptions } from "../../server/config/options.js";
import type { Database } from "../../server/database.js";
import { databaseOf, hasMethods, wrongClient } from "../client.js";
import type { BigQueryClient } from "./api.js";
import { dialect } from "./dialect.js";
import { runJob } from "./jobs.js";
import { tablesOf } from "./tables.js";

export type { BigQueryClient };

export interface BigQueryOptions {
  /** Where tables that name no dataset are: `"shop"` or `"other-project.shop"`. Default: none. */
  dataset?: string | undefined;
  /** A check that would bill more bytes fails, and costs nothing. Default 10 GiB. */
  maximumBytesBilled?: number | undefined;
}

const MIB = 1024 ** 2;
const DEFAULT_MAX_BYTES = 10 * 1024 * MIB;
/** BigQuery bills this much for any table that a query reads. */
const MIN_BYTES = 10 * MIB;

const optionsSchema = strictOptions({
  dataset: v.optional(
    v.custom<string>(
      (value) => typeof value === "string" && /^([\w-]+\.)?\w+$/.test(value),
      fix('try "shop" or "other-project.shop"'),
    ),
  ),
  maximumBytesBilled: v.optional(
    v.custom<number>(
      (value) => Number.isSafeInteger(value) && Number(value) >= MIN_BYTES,
      fix(`give a whole number of bytes, ${MIN_BYTES} or more`),
    ),
  ),
});

/**
 * BigQuery, through your own `@google-cloud/bigquery` client.
 *
 * @example createFreshness({ database: bigquery(new BigQuery(), { dataset: "shop" }), sources })
 */
export function bigquery(client: BigQueryClient, options: BigQueryOptions = {}): Database {
  if (!hasMethods<BigQueryClient>(client, "request", "createQueryJob") || "parent" in client) {
    throw wrongClient("bigquery", client, "@google-cloud/bigquery's new BigQuery()");
  }
  parseOptions(optionsSchema, options, ["bigquery"]);
  const { maximumBytesBilled = DEFAULT_MAX_BYTES } = options;
  const dataset = options.dataset?.split(".") ?? [];
  const [datasetId, projectId] = dataset.toReversed();
  const defaultDataset = datasetId === undefined ? undefined : { projectId, datasetId };
  const settings = { defaultDataset, maximumBytesBilled };
  const create = (): Database => ({
    ...dialect,
    billed: true,
    ...tablesOf(client, dataset),
    query: (sql, limits) => runJob(client, settings, sql, limits),
    identify: async (run) => `${await dialect.identify(run)} ${dataset.join(".")}`,
  });
  return databaseOf(client, create, settings);
}
