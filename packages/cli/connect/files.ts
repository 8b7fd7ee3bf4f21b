import { statSync, type Stats } from "node:fs";
import { EngineError } from "../../databases/shared.js";

/** Looked at before each statement: a driver would create a missing file, and find it empty. */
export function statDatabaseFile(path: string): Stats {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new EngineError("unreachable", `there is no file ${path}`);
  return stats;
}

/** Changes whenever a file is written, replaced or removed. */
export function versionOfFile(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false, bigint: true });
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeNs} ${stats.ctimeNs}` : "";
}
