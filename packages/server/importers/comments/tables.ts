import { ConfigError, show, suggest } from "../../config/options.js";
import { toId } from "../../config/ids.js";
import type { SourceOptions } from "../../config/source-options.js";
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
