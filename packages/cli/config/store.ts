import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { ConfigError } from "../../server/config/options.js";
import type { Database } from "../../server/database.js";
import { parseFileUrl, type Connector } from "../connect/connector.js";
import type { ConfigFile } from "./file.js";

const DEFAULT_STORE = "sqlite:.freshness/store.db";

/** Follows the name of what a command cannot keep. */
export const NEED_A_STORE =
  'are kept in the store, and there is none yet; start "freshness-kit serve" once, or set store';

/**
 * `existing` leaves the store out where it is a file that `serve` has not made yet. `read` does
 * without one that cannot be opened too, and takes only notices and the past from it.
 */
export type StoreNeed = "none" | "read" | "existing" | "create";

export async function connectStore(
  file: ConfigFile,
  connector: Connector,
  need: StoreNeed,
  warn: (message: string) => void,
): Promise<Database | undefined> {
  if (need === "none") return undefined;
  const option = file.option("store") ?? DEFAULT_STORE;
  const named = Object(file.option("databases")) as Record<string, unknown>;
  const url = typeof option === "string" && Object.hasOwn(named, option) ? named[option] : option;
  // A module's own engine, which `createFreshness` checks.
  if (typeof url !== "string") return url as Database;
  const path = parseFileUrl(url)?.path;
  const isNew = path !== undefined && !existsSync(resolve(file.folder, path));
  try {
    if (!/^\s*(postgres|sqlite)/i.test(url)) {
      throw new ConfigError(["store"], `must be Postgres or SQLite, such as ${DEFAULT_STORE}`);
    }
    return isNew && need !== "create" ? undefined : await connector.connect(url, ["store"], true);
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    // A first look needs no SQLite driver. Alerts do, since only a store keeps them from being lost.
    const isFirstLook = isNew && !file.content.store && !file.content.monitor;
    if (isFirstLook) warn(`No history is kept, since the store ${error.advice}`);
    else if (need !== "read") throw error;
    else
      warn(
        `Notices, past readings and lost tables are left out without the store: ${error.advice}`,
      );
    return undefined;
  }
}
