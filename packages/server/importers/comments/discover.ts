import * as v from "valibot";
import { parseOptions, strictOptions, text } from "../../config/options.js";
import { databaseOption, type SourceOptions } from "../../config/source-options.js";
import type { Database } from "../../database.js";
import { besideOption, withSoundDependencies } from "../dependencies.js";
import type { Imported } from "../imported.js";
import { listTables } from "./tables.js";

export interface DiscoverOptions {
  /** Default: the connection's own. */
  schema?: string;
  /** The app's other sources, where a comment's `dependsOn` names one of them. */
  beside?: Record<string, unknown>;
}

const optionsSchema = strictOptions({
  schema: v.optional(text('name a schema, such as "public"')),
  beside: besideOption,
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
  const { schema, beside } = parseOptions(optionsSchema, options);
  const tables = await listTables(database, schema);
  const declared = tables.flatMap(({ id, source }) => (source ? [[id, source] as const] : []));
  return withSoundDependencies(Object.fromEntries(declared), beside);
}
