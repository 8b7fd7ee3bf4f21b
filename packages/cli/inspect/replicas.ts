import type { Database } from "../../server/database.js";
import type { Source } from "../../server/observer.js";
import { queriesOf } from "../../server/probe/index.js";
import { counted } from "../wording.js";
import type { Advice } from "./advice.js";
import { CATALOG_TIMEOUT_MS } from "./table.js";

/** Gives a function that speaks of each database once, at the first source that names no replicas. */
export function createReplicaFinder(): (source: Source) => Promise<Advice[]> {
  const asked = new Set<Database>();
  return async ({ origin, namesReplicas }) => {
    if (origin.kind === "read" || namesReplicas || origin.replicas.length > 0) return [];
    const { database } = origin;
    if (typeof database === "function" || asked.has(database)) return [];
    asked.add(database);
    // A database that cannot be asked has its own finding already.
    const count = await database.catalog
      ?.countReplicas?.(queriesOf(database, CATALOG_TIMEOUT_MS))
      .catch(() => 0);
    if (!count) return [];
    return [
      {
        kind: "replicas",
        problem: `Its database feeds ${counted(count, "replica")}, and none is named. A chart that reads one can be old under a fresh badge.`,
        fix: "List the copies that charts read in replicas or, if they read this database, set  replicas: []",
      },
    ];
  };
}
