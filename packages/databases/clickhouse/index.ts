import type { Database } from "../../server/database.js";
import { parseBilled } from "../billing.js";
import { databaseOf, hasMethods, wrongClient } from "../client.js";
import { dialect } from "./dialect.js";
import { identify } from "./identity.js";
import { createQuery, type ClickHouseClient } from "./statement.js";

export type { ClickHouseClient };

export interface ClickHouseOptions {
  /** Checks as seldom as on an engine that bills by the query, so that a service can idle. Default false. */
  billed?: boolean | undefined;
}

/**
 * ClickHouse, through your own `@clickhouse/client`.
 *
 * @example createFreshness({ database: clickhouse(createClient({ url })), sources })
 */
export function clickhouse(client: ClickHouseClient, options: ClickHouseOptions = {}): Database {
  if (!hasMethods<ClickHouseClient>(client, "query", "command")) {
    throw wrongClient("clickhouse", client, "@clickhouse/client's createClient({ url })");
  }
  const billed = parseBilled("clickhouse", options) ?? false;
  const create = (): Database => ({
    ...dialect,
    billed,
    query: createQuery(client),
    identify: (run) => identify(run, client, billed),
  });
  return databaseOf(client, create, { billed });
}
