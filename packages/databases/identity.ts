import { statSync } from "node:fs";
import { hostname } from "node:os";
import { dirname, resolve } from "node:path";

const tokens = new WeakMap<object, string>();

/** Stands for rows that no other client can be shown to see, such as those of a database in memory. */
export function identifyClient(client: object): string {
  const token = tokens.get(client) ?? crypto.randomUUID();
  tokens.set(client, token);
  return token;
}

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
