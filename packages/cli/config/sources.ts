import {
  cannotRead,
  ConfigError,
  isRecord,
  show,
  waitFor,
  type Database,
} from "../../server/shared.js";
import type { ResolveDatabase } from "./databases.js";
import type { ConfigFile } from "./file.js";

type Table = Record<string, unknown>;

export interface SourceSet {
  sources: unknown;
  dashboards: unknown;
  /** The tables of some schema have not been listed yet. */
  isPartial?: boolean;
}

/** A server, at its `start` or a `reload`, lets a dashboard name a source that no import gives. */
export type ReadSources = (occasion: "command" | "start" | "reload") => Promise<SourceSet>;

/** A database that hangs must not keep a server from starting. */
const START_PATIENCE_MS = 3000;

const ORIGINS = ["column", "expression", "query", "read"];

const NOT_IMPORTED = {
  sla: "1h",
  read: cannotRead(
    "not-configured",
    "No table comment or dbt node declares this source at present.",
  ),
};

/** The file's options win over imported ones, key by key; a new origin replaces the old one. */
function overlay(imported: unknown, own: unknown): unknown {
  if (!isRecord(imported) || !isRecord(own)) return own;
  const hasOrigin = ORIGINS.some((key) => key in own);
  const kept = Object.entries(imported).filter(([key]) => !(hasOrigin && ORIGINS.includes(key)));
  return { ...Object.fromEntries(kept), ...own };
}

function membersOf(dashboard: unknown): unknown[] {
  return Array.isArray(dashboard) ? dashboard : isRecord(dashboard) ? Object.keys(dashboard) : [];
}

async function resolveOwnSources(
  option: unknown,
  resolveDatabase: ResolveDatabase,
): Promise<unknown> {
  if (!isRecord(option)) return option;
  const entries: [string, unknown][] = [];
  for (const [id, source] of Object.entries(option)) {
    const given = isRecord(source) ? source.database : undefined;
    const database = given && (await resolveDatabase(given, ["sources", id, "database"]));
    entries.push([id, database ? { ...(source as Table), database } : source]);
  }
  return Object.fromEntries(entries);
}

/** Gives a function that joins the file's sources and dashboards with what is imported just now. */
export async function createSourceReader(
  file: ConfigFile,
  resolveDatabase: ResolveDatabase,
  database: Database | undefined,
  warn: (message: string) => void,
): Promise<ReadSources> {
  const sources = await resolveOwnSources(file.option("sources"), resolveDatabase);
  const dashboards = file.option("dashboards");
  const [dbt, discover] = [file.option("dbt"), file.option("discover")];
  const [ownSources, ownDashboards] = [sources ?? {}, dashboards ?? {}];
  if ((!dbt && !discover) || !isRecord(ownSources) || !isRecord(ownDashboards)) {
    return async () => ({ sources, dashboards });
  }

  const readDbt = dbt
    ? await (await import("./dbt.js")).createDbtReader(dbt, file.folder, resolveDatabase, database)
    : undefined;
  const discoveries = discover
    ? await (
        await import("./discover.js")
      ).createDiscoveries(discover, resolveDatabase, database, warn)
    : [];

  return async (occasion) => {
    const listing = Promise.all(discoveries.map((one) => one.refresh()));
    const fromDbt = await readDbt?.();
    await (occasion === "start" ? waitFor(listing, START_PATIENCE_MS) : listing);
    const all = new Map<string, unknown>(Object.entries(fromDbt?.sources ?? {}));
    for (const discovery of discoveries) {
      for (const [id, source] of Object.entries(discovery.sources())) {
        if (all.has(id)) {
          const advice = 'keep them apart with a prefix, such as prefix: "marts."';
          throw new ConfigError(
            discovery.path,
            `finds ${show(id)}, which is imported already; ${advice}`,
          );
        }
        all.set(id, source);
      }
    }

    const isPartial = discoveries.some((one) => !one.isListed());
    const mayLack = isPartial || occasion !== "command";
    for (const [id, own] of Object.entries(ownSources)) {
      // Without an SLA of its own, an entry only adds to an import.
      const isOrphan = mayLack && !all.has(id) && isRecord(own) && !("sla" in own);
      all.set(id, isOrphan ? { ...NOT_IMPORTED, owner: own.owner } : overlay(all.get(id), own));
    }
    for (const id of mayLack ? Object.values(ownDashboards).flatMap(membersOf) : []) {
      if (typeof id === "string" && !all.has(id)) all.set(id, NOT_IMPORTED);
    }
    return {
      sources: Object.fromEntries(all),
      dashboards: { ...fromDbt?.dashboards, ...ownDashboards },
      isPartial,
    };
  };
}
