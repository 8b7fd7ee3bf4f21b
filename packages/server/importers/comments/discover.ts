import * as v from "valibot";
import type { Database } from "../../database.js";
import { describeError } from "../../errors.js";
import type { Imported } from "../imported.js";
import {
  ConfigError,
  parseOptions,
  show,
  strictOptions,
  suggest,
  text,
} from "../../config/options.js";
import { queriesOf } from "../../origins/gate.js";
import { databaseOption, type SourceOptions } from "../../config/source-options.js";
import { toId } from "../../config/ids.js";
import { parseComment } from "./comment.js";

export interface DiscoverOptions {
  /** Default: the connection's own. */
  schema?: string;
}

const TIMEOUT_MS = 30_000;
const optionsSchema = strictOptions({
  schema: v.optional(text('name a schema, such as "public"')),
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
  const { catalog, engine } = parseOptions(databaseOption, database, ["database"]);
  const { schema } = parseOptions(optionsSchema, options);
  if (!catalog) throw new ConfigError(["database"], `${engine} has no catalog; list its sources`);
  const run = queriesOf(database, TIMEOUT_MS);
  const explain = (error: unknown): never => {
    throw new Error(`discoverSources failed: ${describeError(error)}`);
  };
  const tables = await catalog.tables(run, schema).catch(explain);
  // An empty schema is no mistake, but a misspelt one looks the same. SQLite refuses one by itself.
  if (tables.length === 0 && schema !== undefined && engine !== "sqlite") {
    const rows = await run("SELECT schema_name FROM information_schema.schemata").catch(explain);
    const names = rows.map(([name]) => String(name));
    if (!names.includes(schema)) {
      throw new ConfigError(["schema"], `${show(schema)} was not found; ${suggest(schema, names)}`);
    }
  }
  return Object.fromEntries(
    tables.flatMap(({ name, comment }) => {
      const declared = comment && parseComment(comment);
      return declared ? [[toId(name.at(-1)!), { ...declared, table: name, database }]] : [];
    }),
  );
}
