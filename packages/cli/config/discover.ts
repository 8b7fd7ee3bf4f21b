import * as v from "valibot";
import {
  ConfigError,
  parseOptions,
  strictOptions,
  text,
  type OptionPath,
} from "../../server/config/options.js";
import type { Databases } from "./databases.js";
import { Discovery, type DiscoveryOptions } from "./discovery.js";

const entrySchema = strictOptions({
  schema: v.optional(text('name a schema, such as "marts"')),
  database: v.optional(v.unknown()),
  prefix: v.optional(text('give the start of each id, such as "marts."')),
});

export type SeenMemory = Pick<DiscoveryOptions, "name" | "store" | "remembers">;

export interface PlacedDiscovery {
  path: OptionPath;
  discovery: Discovery;
}

/** `discover` is `true`, a schema's name, `{ schema, database, prefix }`, or a list of those. */
export async function createDiscoveries(
  option: unknown,
  databases: Databases,
  memory: SeenMemory,
  warn: (message: string) => void,
): Promise<PlacedDiscovery[]> {
  const discoveries: PlacedDiscovery[] = [];
  for (const [at, entry] of [option].flat().entries()) {
    const path = Array.isArray(option) ? ["discover", at] : ["discover"];
    const full = entry === true ? {} : typeof entry === "string" ? { schema: entry } : entry;
    const { schema, prefix = "", database: given } = parseOptions(entrySchema, full, path);
    const database = await databases.forImport(given, [...path, "database"]);
    if (!database) throw new ConfigError(path, "has no database to look in; set database");
    if (database.engine === "sqlite") {
      throw new ConfigError(path, "SQLite has no table comments; list the tables under sources");
    }
    const discovery = new Discovery({
      ...memory,
      id: path.join(":"),
      database,
      schema,
      prefix,
      warn: (message) => warn(`${path.join(".")}: ${message}`),
    });
    discoveries.push({ path, discovery });
  }
  return discoveries;
}
