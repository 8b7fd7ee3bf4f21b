import { ConfigError, suggest } from "../../server/config/options.js";
import { createConsoleLog } from "../../server/errors.js";
import { createInstance, OPTION_KEYS, redefine, toId } from "../../server/host.js";
import type { Freshness, FreshnessOptions } from "../../server/index.js";
import { observe, type Observer } from "../../server/observer.js";
import { Connector } from "../connect/connector.js";
import type { Context } from "../terminal/terminal.js";
import { changedSet } from "./changes.js";
import { createDatabases } from "./databases.js";
import type { Discovery } from "./discovery.js";
import { readConfigFile, type ConfigFile } from "./file.js";
import { createSourceReader, type SourceSet } from "./sources.js";
import { connectStore, type StoreNeed } from "./store.js";

const KEYS = [...OPTION_KEYS, "databases", "dbt", "discover", "monitor", "serve"];
/** The rest go to the instance as they are written. */
const RESOLVED = ["database", "replicas", "store", "sources", "dashboards"];

/** What `dbt` and `discover` give, which changes while a server runs. */
interface Imports {
  /** Reads them again and redefines the instance. True if anything changed; a mistake changes nothing. */
  reload(): Promise<boolean>;
  /** Whether `discover` still awaits its first listing. */
  isPartial(): boolean;
}

/** A config file, made ready to use. */
export interface Project {
  file: ConfigFile;
  freshness: Freshness;
  observer: Observer;
  discoveries: readonly Discovery[];
  /** Only for a server whose file imports sources. */
  imports?: Imports;
}

function checkKeys(content: object): void {
  // `x-` keys hold YAML anchors.
  const stray = Object.keys(content).find((key) => !KEYS.includes(key) && !key.startsWith("x-"));
  if (stray) throw new ConfigError([stray], `is not an option; ${suggest(stray, KEYS)}`);
}

/** The library's advice for a missing database is code, and a file needs a URL. */
function inFileTerms<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof ConfigError) || error.code !== "no-database") throw error;
    throw new ConfigError(
      error.path,
      "is missing; add database: ${DATABASE_URL} here or at the top",
    );
  }
}

async function build(
  { terminal }: Context,
  file: ConfigFile,
  connector: Connector,
  need: StoreNeed,
): Promise<Project> {
  if (typeof Object(file.content.freshness).load === "function") {
    const freshness = file.content.freshness as Freshness;
    return { file, freshness, observer: observe(freshness), discoveries: [] };
  }
  checkKeys(file.content);
  const warn = (message: string): void => terminal.warn(message);
  const databases = createDatabases(file, connector);

  const asWritten = OPTION_KEYS.filter((key) => !RESOLVED.includes(key));
  const settings = {
    ...Object.fromEntries(asWritten.map((key) => [key, file.option(key)])),
    database: await databases.resolve(file.option("database"), ["database"]),
    replicas: await databases.resolveAll(file.option("replicas"), ["replicas"]),
    store: await connectStore(file, connector, need, warn),
    onError: file.option("onError") ?? createConsoleLog(warn),
  };
  // Only the config files of one folder share the default store, so a file's own name tells them apart.
  const ownName = file.option("store") === undefined ? toId(file.stem) : undefined;
  const name = file.option("name") as string | undefined;
  const optionsOf = (set: SourceSet): FreshnessOptions =>
    ({ ...settings, name: name ?? (settings.store && ownName), ...set }) as FreshnessOptions;

  // A command that keeps nothing still asks which sources were seen, where it can.
  const isAsking = need === "none" && file.content.discover;
  const store = isAsking ? await connectStore(file, connector, "read", warn) : settings.store;
  const isServing = need === "create";
  const memory = { name: name ?? ownName, store, remembers: isServing };
  const { read, discoveries } = await createSourceReader(file, databases, memory, warn);
  let current = await read(isServing ? "start" : "command");
  const freshness = inFileTerms(() =>
    createInstance(optionsOf(current), need === "read" ? "read-only" : "app"),
  );
  const project = { file, freshness, observer: observe(freshness), discoveries };
  if (!isServing || !(file.content.dbt || file.content.discover)) return project;

  const isPartial = (): boolean => discoveries.some((one) => !one.isComplete);
  // A listing that ends after the start is not in the instance until the next reload.
  let wasPartial = isPartial();
  async function reload(): Promise<boolean> {
    const next = changedSet(current, await read("reload"));
    if (next) inFileTerms(() => redefine(freshness, optionsOf(next)));
    current = next ?? current;
    wasPartial = isPartial();
    return next !== undefined;
  }
  return { ...project, imports: { reload, isPartial: () => wasPartial } };
}

/** Reads the config, runs a command on it and closes its connections. Errors get their line. */
export async function withProject<T>(
  context: Context,
  { config, store }: { config?: string; store: StoreNeed },
  command: (project: Project) => Promise<T>,
): Promise<T> {
  const file = await readConfigFile(context, config);
  const connector = new Connector(context, file.folder);
  try {
    return await command(await build(context, file, connector, store));
  } catch (error) {
    throw file.locate(error);
  } finally {
    await connector.close();
  }
}
