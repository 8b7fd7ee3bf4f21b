import { execFile } from "node:child_process";
import { cpSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { serveMysql, type MariadbServer } from "./mariadb.js";

/** A new MySQL server on loopback, like `startMariadb`'s. Each is a copy of one set of files. */
export async function startMysql(settings: Record<string, string> = {}): Promise<MariadbServer> {
  const installer = fileURLToPath(new URL("../../../scripts/install-mysql.js", import.meta.url));
  const home = (await promisify(execFile)(process.execPath, [installer])).stdout.trim();
  const folder = mkdtempSync(join(tmpdir(), "freshness-mysql-"));
  cpSync(join(home, "data"), join(folder, "data"), { recursive: true });
  // MySQL's default login needs the server's key, which on loopback is safe to ask for.
  const urlOptions = "?allowPublicKeyRetrieval=true";
  // As the current user: another may not be able to read the checkout.
  return serveMysql(
    { program: join(home, "mysqld"), args: [], folder, user: {} },
    settings,
    urlOptions,
  );
}
