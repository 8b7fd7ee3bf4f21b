import {
  ConfigError,
  fix,
  isRecord,
  suggest,
  type Database,
  type OptionPath,
} from "../../server/shared.js";
import type { Connector } from "../connect/connector.js";
import type { ConfigFile } from "./file.js";

/** Turns a `database` option, which is a URL, a name from `databases` or an engine, into an engine. */
export type ResolveDatabase = (option: unknown, path: OptionPath) => Promise<Database | undefined>;

export function createDatabaseResolver(file: ConfigFile, connector: Connector): ResolveDatabase {
  const named = file.option("databases") ?? {};
  if (!isRecord(named)) {
    const advice = fix("give each a name, such as warehouse: ${WAREHOUSE_URL}");
    throw new ConfigError(["databases"], advice({ input: named }));
  }

  async function connect(option: unknown, path: OptionPath): Promise<Database | undefined> {
    if (typeof option === "string") return connector.connect(option, path);
    const isEngine = isRecord(option) && typeof option.query === "function";
    if (option === undefined || isEngine) return option as Database | undefined;
    const advice = "give a URL such as postgres://user:password@host/db, or ${DATABASE_URL}";
    throw new ConfigError(path, fix(advice)({ input: option }));
  }

  return async (option, path) => {
    if (typeof option !== "string" || option.includes(":")) return connect(option, path);
    if (Object.hasOwn(named, option)) return connect(named[option], ["databases", option]);
    const names = Object.keys(named);
    if (names.length === 0) return connect(option, path);
    throw new ConfigError(path, `is neither a URL nor in databases; ${suggest(option, names)}`);
  };
}
