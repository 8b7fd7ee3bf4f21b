import * as v from "valibot";
import { parseOptions, strictOptions, text } from "../../config/options.js";
import { databaseOption, type SourceOptions } from "../../config/source-options.js";
import type { Database } from "../../database.js";
import { asImported, type Imported } from "../../config/imported.js";
import { listTables } from "./tables.js";

export interface DiscoverOptions {
  /** Default: the connection's own. */
  schema?: string;
  /** Has no effect: `createFreshness` checks the sources that a comment names. */
  beside?: Record<string, unknown>;
}

const optionsSchema = strictOptions({
  schema: v.optional(text('name a schema, such as "public"')),
  beside: v.optional(v.unknown()),
});

/**
 * The sources that tables declare in their comments, by table name, from a line such as
 * `freshness: sla=2h column=loaded_at owner=data-eng`. Rejects if the tables cannot be listed.
 *
 * @example createFreshness({ sources: await discoverSources(postgres(pool), { schema: "marts" }) })
 */
export async function discoverSources(
  database: Database,
  options: DiscoverOptions = {},
): Promise<Imported<SourceOptions>> {
  parseOptions(databaseOption, database, ["database"]);
  const { schema } = parseOptions(optionsSchema, options);
  const tables = await listTables(database, schema);
  return Object.fromEntries(
    tables.flatMap(({ id, source }) => (source ? [[id, asImported(source)]] : [])),
  );
}
