import * as v from "valibot";
import { toId } from "../../config/ids.js";
import { asImported, type Imported } from "../../config/imported.js";
import {
  ConfigError,
  parseOptions,
  show,
  strictOptions,
  suggest,
  text,
} from "../../config/options.js";
import { databaseOption, type SourceOptions } from "../../config/source-options.js";
import type { Catalog, Database, RunQuery, TableInfo } from "../../database.js";
import { describeError } from "../../errors.js";
import { queriesOf } from "../../probe/gate.js";
import { parseComment } from "./comment.js";

export interface ListedTable extends TableInfo {
  id: string;
  /** What its comment declares, if anything. */
  source: SourceOptions | undefined;
}

const TIMEOUT_MS = 30_000;

async function schemasOf(catalog: Catalog, run: RunQuery): Promise<string[]> {
  if (catalog.schemas) return catalog.schemas(run);
  const rows = await run("SELECT schema_name FROM information_schema.schemata");
  return rows.map(([name]) => String(name));
}

/** The tables of a schema. Rejects for a schema that does not exist. */
export async function listTables(database: Database, schema?: string): Promise<ListedTable[]> {
  const { catalog, engine } = database;
  if (!catalog) throw new ConfigError(["database"], `${engine} has no catalog; list its sources`);
  const run = queriesOf(database, TIMEOUT_MS);
  const explain = (error: unknown): never => {
    throw new Error(`the tables could not be listed: ${describeError(error)}`);
  };
  const tables = await catalog.tables(run, schema).catch(explain);
  // An empty schema is no mistake, but a misspelt one looks the same. SQLite refuses one by itself.
  if (tables.length === 0 && schema !== undefined && engine !== "sqlite") {
    const names = await schemasOf(catalog, run).catch(explain);
    if (!names.includes(schema)) {
      throw new ConfigError(["schema"], `${show(schema)} was not found; ${suggest(schema, names)}`);
    }
  }
  return tables.map((table) => {
    const declared = table.comment ? parseComment(table.comment) : undefined;
    const source = declared && { ...declared, table: table.name, database };
    return { ...table, id: toId(table.name.at(-1) ?? ""), source };
  });
}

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
