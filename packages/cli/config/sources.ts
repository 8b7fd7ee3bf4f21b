import { ConfigError, isRecord, show } from "../../server/config/options.js";
import { fromWritten } from "../../server/host.js";
import { waitFor } from "../../server/timers.js";
import type { Databases } from "./databases.js";
import { createDbtReader } from "./dbt.js";
import { createDiscoveries, type SeenMemory } from "./discover.js";
import type { Discovery } from "./discovery.js";
import type { ConfigFile } from "./file.js";
import { joinSources } from "./join.js";

export interface SourceSet {
  sources: unknown;
  dashboards: unknown;
}

export interface SourceReader {
  /**
   * Joins the file's sources and dashboards with what is imported just now. A server, at its `start`
   * or a `reload`, lets the file name a source that no import gives.
   */
  read: (occasion: "command" | "start" | "reload") => Promise<SourceSet>;
  discoveries: readonly Discovery[];
}

/** A database that hangs must not keep a server from starting. */
const START_PATIENCE_MS = 3000;

async function readOwnSources(option: unknown, databases: Databases): Promise<unknown> {
  if (!isRecord(option)) return option;
  const entries: [string, unknown][] = [];
  for (const [id, given] of Object.entries(option)) {
    // A name with nothing after it takes everything from `defaults`.
    const written = given ?? {};
    const source = isRecord(written) ? fromWritten(written, ["sources", id]) : written;
    if (isRecord(source) && source.database) {
      source.database = await databases.resolve(source.database, ["sources", id, "database"]);
    }
    if (isRecord(source) && source.replicas) {
      source.replicas = await databases.resolveAll(source.replicas, ["sources", id, "replicas"]);
    }
    entries.push([id, source]);
  }
  return Object.fromEntries(entries);
}

export async function createSourceReader(
  file: ConfigFile,
  databases: Databases,
  memory: SeenMemory,
  warn: (message: string) => void,
): Promise<SourceReader> {
  const given: SourceSet = {
    sources: await readOwnSources(file.option("sources"), databases),
    dashboards: file.option("dashboards"),
  };
  const { sources = {}, dashboards = {} } = given;
  const [dbt, discover] = [file.option("dbt"), file.option("discover")];
  if ((!dbt && !discover) || !isRecord(sources) || !isRecord(dashboards)) {
    return { read: async () => given, discoveries: [] };
  }
  const hasDefaultSla = Object(file.option("defaults")).sla !== undefined;
  const readDbt = dbt ? await createDbtReader(dbt, file.folder, databases) : undefined;
  const placed = discover ? await createDiscoveries(discover, databases, memory, warn) : [];
  const discoveries = placed.map(({ discovery }) => discovery);

  function addDiscovered(imported: Map<string, unknown>): void {
    const listed = placed.map(({ path, discovery }) => ({ path, ...discovery.sources() }));
    for (const { path, declared } of listed) {
      for (const [id, source] of declared) {
        if (imported.has(id)) {
          const advice = 'keep them apart with a prefix, such as prefix: "marts."';
          throw new ConfigError(path, `finds ${show(id)}, which is imported already; ${advice}`);
        }
        imported.set(id, source);
      }
    }
    // A source that has moved to dbt or to another schema is not lost.
    for (const [id, source] of listed.flatMap(({ lost }) => [...lost])) {
      if (!imported.has(id)) imported.set(id, source);
    }
  }

  return {
    discoveries,
    async read(occasion) {
      const listing = Promise.all(discoveries.map((one) => one.refresh()));
      const fromDbt = await readDbt?.();
      await (occasion === "start" ? waitFor(listing, START_PATIENCE_MS) : listing);
      const imported = new Map<string, unknown>(Object.entries(fromDbt?.sources ?? {}));
      addDiscovered(imported);
      const mayLack = occasion !== "command" || discoveries.some((one) => !one.isComplete);
      const all = joinSources({ imported, sources, dashboards, hasDefaultSla, mayLack });
      return {
        sources: Object.fromEntries(all),
        dashboards: { ...fromDbt?.dashboards, ...dashboards },
      };
    },
  };
}
