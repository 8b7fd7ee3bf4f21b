import { statSync } from "node:fs";
import { hostname } from "node:os";
import { dirname, resolve } from "node:path";
import type { Row } from "../server/database.js";
import { identifyClient } from "./client.js";

/**
 * Says which file this is, or gives null if the path names none. Two containers can have one host
 * name and one path, so the volume counts too. It is known by the folder, since a pipeline may
 * move a new file into place with each load.
 */
export function identifyFile(path: string): string | null {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return null;
  const { dev, ino } = statSync(dirname(path), { bigint: true });
  return JSON.stringify([hostname(), `${dev}:${ino}`, resolve(path)]);
}

/** For rows of an attached database's name and path. One that is in no file is the client's own. */
export function identifyAttached(rows: readonly Row[], client: object): unknown[] {
  return rows.map(([name, path]) => [
    name,
    identifyFile(String(path ?? "")) ?? identifyClient(client),
  ]);
}
