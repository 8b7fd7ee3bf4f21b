import type { Database } from "../../server/database.js";
import { databaseOf, wrongClient } from "../client.js";
import { dialect } from "./dialect.js";
import { identify } from "./identity.js";
import { httpInside, select } from "./statement.js";

/** A client from trino-client's `Trino.create`. */
export interface TrinoClient {
  query(sql: string): Promise<unknown>;
  cancel(queryId: string): Promise<unknown>;
}

/**
 * Trino, through your own trino-client.
 *
 * @example createFreshness({ database: trino(Trino.create({ server, catalog, schema })), sources })
 */
export function trino(client: TrinoClient): Database {
  const http = httpInside(client);
  if (!http) {
    throw wrongClient("trino", client, "trino-client's Trino.create({ server, catalog, schema })");
  }
  return databaseOf(client, () => ({
    ...dialect,
    query: (sql, limits) => select(http, sql, limits),
    identify: (run) => identify(run, http.clientConfig?.headers),
  }));
}
