import * as v from "valibot";
import {
  ConfigError,
  describeError,
  diagnose,
  discoverSources,
  parseOptions,
  strictOptions,
  text,
  toId,
  type Database,
  type OptionPath,
  type SourceOptions,
} from "../../server/shared.js";

import type { ResolveDatabase } from "./databases.js";

const entrySchema = strictOptions({
  schema: v.optional(text('name a schema, such as "marts"')),
  database: v.optional(v.unknown()),
  prefix: v.optional(text('give the start of each id, such as "marts."')),
});

/** One schema whose comments are read. */
export interface Discovery {
  path: OptionPath;
  /** The sources as last listed. Until a listing succeeds, one unknown source stands for them. */
  sources(): Record<string, SourceOptions>;
  isListed(): boolean;
  /** Lists the tables again. Never rejects: a failure keeps what was known. */
  refresh(): Promise<void>;
}

function createDiscovery(
  path: OptionPath,
  database: Database,
  { schema, prefix = "" }: v.InferOutput<typeof entrySchema>,
  warn: (message: string) => void,
): Discovery {
  const name = schema ?? "the default schema";
  const meaning = `The tables of ${name} could not be listed, so their limits are not known.`;
  const problem = diagnose("unreachable", { meaning });
  let listed: { at: Date; sources: Record<string, SourceOptions> } | undefined;
  let isFailing = false;
  // Once needed it stays, with the time of the last listing, so that its incident gets an end.
  let needsStandIn = false;
  const standIn = {
    sla: "2d",
    label: `The tables of ${name}`,
    read: () => listed?.at ?? { problem },
  };

  return {
    path,
    isListed: () => listed !== undefined,
    sources() {
      needsStandIn ||= !listed;
      return { ...listed?.sources, ...(needsStandIn && { [path.join(":")]: standIn }) };
    },
    async refresh() {
      try {
        const found = Object.entries(await discoverSources(database, { schema }));
        const named = found.map(([id, source]) => [toId(prefix + id), source] as const);
        listed = { at: new Date(), sources: Object.fromEntries(named) };
        isFailing = false;
      } catch (error) {
        if (!isFailing) warn(`${path.join(".")}: ${describeError(error)}`);
        isFailing = true;
      }
    },
  };
}

/** `discover` is `true`, a schema's name, `{ schema, database, prefix }`, or a list of those. */
export async function createDiscoveries(
  option: unknown,
  resolveDatabase: ResolveDatabase,
  fallback: Database | undefined,
  warn: (message: string) => void,
): Promise<Discovery[]> {
  const discoveries: Discovery[] = [];
  for (const [at, entry] of [option].flat().entries()) {
    const path = Array.isArray(option) ? ["discover", at] : ["discover"];
    const full = entry === true ? {} : typeof entry === "string" ? { schema: entry } : entry;
    const options = parseOptions(entrySchema, full, path);
    const database = (await resolveDatabase(options.database, [...path, "database"])) ?? fallback;
    if (!database) throw new ConfigError(path, "has no database to look in; set database");
    if (database.engine === "sqlite") {
      throw new ConfigError(path, "SQLite has no table comments; list the tables under sources");
    }
    discoveries.push(createDiscovery(path, database, options, warn));
  }
  return discoveries;
}
