import {
  ConfigError,
  fix,
  isRecord,
  suggest,
  type OptionPath,
} from "../../server/config/options.js";
import type { Database } from "../../server/database.js";
import type { DatabaseOption } from "../../server/host.js";
import type { Connector } from "../connect/connector.js";
import type { ConfigFile } from "./file.js";

/** Turns a `database` option, which is a URL, a name from `databases` or an engine, into an engine. */
export interface Databases {
  /** A module may also give a function of the tenant. */
  resolve(option: unknown, path: OptionPath): Promise<DatabaseOption | undefined>;
  /** One `database` option or a list of them. */
  resolveAll(option: unknown, path: OptionPath): Promise<unknown[] | undefined>;
  /** The one database that an import reads: its own, or else the file's. */
  forImport(option: unknown, path: OptionPath): Promise<Database | undefined>;
}

export function createDatabases(file: ConfigFile, connector: Connector): Databases {
  const named = file.option("databases") ?? {};
  if (!isRecord(named)) {
    const advice = fix("give each a name, such as warehouse: ${WAREHOUSE_URL}");
    throw new ConfigError(["databases"], advice({ input: named }));
  }

  async function connect(option: unknown, path: OptionPath): Promise<DatabaseOption | undefined> {
    if (typeof option === "string") {
      if (!option.includes("{tenant}")) return connector.connect(option, path);
      const advice = "give a database for each tenant as a function, in freshness.config.ts";
      throw new ConfigError(path, `holds {tenant}, which is filled in only in table; ${advice}`);
    }
    const isEngine = isRecord(option) && typeof option.query === "function";
    if (option === undefined || isEngine || typeof option === "function") {
      return option as DatabaseOption | undefined;
    }
    const advice = "give a URL such as postgres://user:password@host/db, or ${DATABASE_URL}";
    throw new ConfigError(path, fix(advice)({ input: option }));
  }

  const resolve: Databases["resolve"] = async (option, path) => {
    if (typeof option !== "string" || option.includes(":")) return connect(option, path);
    if (Object.hasOwn(named, option)) return connect(named[option], ["databases", option]);
    const names = Object.keys(named);
    if (names.length === 0) return connect(option, path);
    throw new ConfigError(path, `is neither a URL nor in databases; ${suggest(option, names)}`);
  };

  return {
    resolve,
    async resolveAll(option, path) {
      if (option === undefined) return undefined;
      if (!Array.isArray(option)) return [await resolve(option, path)];
      const engines = [];
      for (const [at, one] of option.entries()) engines.push(await resolve(one, [...path, at]));
      return engines;
    },
    async forImport(option, path) {
      const database =
        (await resolve(option, path)) ?? (await resolve(file.option("database"), ["database"]));
      if (typeof database !== "function") return database;
      throw new ConfigError(
        path,
        "must be one database, and not one for each tenant; name it here",
      );
    },
  };
}
