import { existsSync } from "node:fs";
import { resolve } from "node:path";
import {
  ConfigError,
  createConsoleLog,
  createFreshness,
  runtimeOf,
  suggest,
  type Freshness,
  type FreshnessOptions,
} from "../../server/shared.js";
import { Connector, parseFileUrl } from "../connect/connector.js";
import type { Context } from "../terminal/terminal.js";
import { createDatabaseResolver } from "./databases.js";
import { readConfigFile, type ConfigFile } from "./file.js";
import { createSourceReader, type SourceSet } from "./sources.js";

const DEFAULT_STORE = "sqlite:.freshness/store.db";

const PASSED_ON = ["logTable", "cacheTtl", "wait", "timeout", "retention"];
const SOURCE_KEYS = ["database", "databases", "sources", "dashboards", "dbt", "discover"];
const KEYS = [...SOURCE_KEYS, "store", "monitor", "serve", ...PASSED_ON];
const MODULE_KEYS = ["now", "onError"];

export interface ProjectOptions {
  /** `--config`. */
  config?: string;
  /** `existing` leaves the store out where it is a file that `serve` has not made yet. */
  store: "none" | "existing" | "create";
}

/** A config file, made ready to use. */
export interface Project {
  file: ConfigFile;
  freshness: Freshness;
  /** Reads `dbt` and `discover` again. Gives a new instance on the same connections if they changed. */
  rebuild?: () => Promise<Freshness | undefined>;
  /** Whether `discover` still awaits its first listing. */
  isPartial?: () => boolean;
}

function checkKeys(content: object): void {
  // `x-` keys hold YAML anchors.
  const stray = Object.keys(content).find(
    (key) => !KEYS.includes(key) && !MODULE_KEYS.includes(key) && !key.startsWith("x-"),
  );
  if (stray) throw new ConfigError([stray], `is not an option; ${suggest(stray, KEYS)}`);
}

async function connectStore(
  file: ConfigFile,
  connector: Connector,
  need: ProjectOptions["store"],
  warn: (message: string) => void,
): Promise<unknown> {
  if (need === "none") return undefined;
  const option = file.option("store") ?? DEFAULT_STORE;
  if (typeof option !== "string") return option;
  const named = Object(file.option("databases")) as Record<string, unknown>;
  const url = Object.hasOwn(named, option) ? named[option] : option;
  if (typeof url !== "string") return url;
  if (/^(duckdb|mysql|mariadb|trino)\b/i.test(url)) {
    throw new ConfigError(["store"], `must be Postgres or SQLite, such as ${DEFAULT_STORE}`);
  }
  const path = parseFileUrl(url)?.path;
  const isNew = path !== undefined && !existsSync(resolve(file.folder, path));
  if (need === "existing" && isNew) return undefined;
  try {
    return await connector.connect(url, ["store"], true);
  } catch (error) {
    // A first look needs no SQLite driver. Alerts do, since only a store keeps them from being lost.
    const isFirstLook = isNew && !file.content.store && !file.content.monitor;
    if (!isFirstLook || !(error instanceof ConfigError)) throw error;
    warn(`No history is kept, since the store ${error.advice}`);
    return undefined;
  }
}

/** An engine counts by its name alone: the file decides which one a source has. */
function fingerprintOf(set: SourceSet): string {
  return JSON.stringify(set, (key, value: { engine?: string } | undefined) =>
    key === "database" && value?.engine ? value.engine : value,
  );
}

async function build(
  { terminal }: Context,
  file: ConfigFile,
  connector: Connector,
  options: ProjectOptions,
): Promise<Project> {
  if (typeof Object(file.content.freshness).load === "function") {
    const freshness = file.content.freshness as Freshness;
    runtimeOf(freshness);
    return { file, freshness };
  }
  checkKeys(file.content);
  const warn = (message: string): void => terminal.warn(message);
  const resolveDatabase = createDatabaseResolver(file, connector);
  const database = await resolveDatabase(file.option("database"), ["database"]);
  const shared = {
    ...Object.fromEntries([...PASSED_ON, "now"].map((key) => [key, file.option(key)])),
    database,
    store: await connectStore(file, connector, options.store, warn),
    onError: file.option("onError") ?? createConsoleLog(warn),
  };
  const readSources = await createSourceReader(file, resolveDatabase, database, warn);

  function create({ sources, dashboards }: SourceSet): Freshness {
    try {
      return createFreshness({ ...shared, sources, dashboards } as FreshnessOptions);
    } catch (error) {
      const lacksDatabase =
        error instanceof ConfigError && error.advice.startsWith("is missing; set database");
      if (!lacksDatabase) throw error;
      throw new ConfigError(
        error.path,
        "is missing; add database: ${DATABASE_URL} here or at the top",
      );
    }
  }

  const isServing = options.store === "create";
  const first = await readSources(isServing ? "start" : "command");
  const freshness = create(first);
  if (!isServing || !(file.content.dbt || file.content.discover)) return { file, freshness };

  let { isPartial = false } = first;
  let fingerprint = fingerprintOf(first);
  async function rebuild(): Promise<Freshness | undefined> {
    const set = await readSources("reload");
    const next = fingerprintOf(set);
    if (next === fingerprint) return undefined;
    const rebuilt = create(set);
    fingerprint = next;
    isPartial = set.isPartial ?? false;
    return rebuilt;
  }
  return { file, freshness, rebuild, isPartial: () => isPartial };
}

/** Reads the config, runs a command on it and closes its connections. Errors get their line. */
export async function withProject<T>(
  context: Context,
  options: ProjectOptions,
  command: (project: Project) => Promise<T>,
): Promise<T> {
  const file = await readConfigFile(context, options.config);
  const connector = new Connector(context, file.folder);
  try {
    return await command(await build(context, file, connector, options));
  } catch (error) {
    throw file.locate(error);
  } finally {
    await connector.close();
  }
}
