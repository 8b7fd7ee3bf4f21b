import { MINUTE_MS } from "../../core/shared.js";
import { createSql, toNumber, type Sql } from "./sql.js";
import { VERSION_1 } from "./versions/version-1.js";
import { version2 } from "./versions/version-2.js";

/** Entry n takes the schema from version n to n + 1. A released entry never changes. */
const MIGRATIONS: readonly ((nowMs: number) => readonly string[])[] = [() => VERSION_1, version2];

/** A migration copies the history, which can take longer than any check may. */
const UPGRADE_TIMEOUT_MS = 10 * MINUTE_MS;

export interface MigrateOptions {
  nowMs: number;
  /** False leaves an older schema to the app that uses it. */
  mayUpgrade: boolean;
}

async function versionOf(sql: Sql): Promise<number> {
  try {
    const [row] = await sql.query("SELECT max(version) FROM freshness_schema");
    return toNumber(row?.[0]) ?? 0;
  } catch (error) {
    if (sql.database.classify(error) !== "not-found") throw error;
    await sql.transact([
      "CREATE TABLE IF NOT EXISTS freshness_schema (version INTEGER PRIMARY KEY)",
    ]);
    return 0;
  }
}

async function migrateOnce(sql: Sql, { nowMs, mayUpgrade }: MigrateOptions): Promise<number> {
  const version = await versionOf(sql);
  if (version >= MIGRATIONS.length || (version > 0 && !mayUpgrade)) return version;
  // The version comes first: of instances that start together, its key lets one through.
  const statements = MIGRATIONS.slice(version).flatMap((migration, at) => [
    `INSERT INTO freshness_schema (version) VALUES (${version + at + 1})`,
    ...migration(nowMs),
  ]);
  await (version > 0 ? createSql(sql.database, UPGRADE_TIMEOUT_MS) : sql).transact(statements);
  return MIGRATIONS.length;
}

/** Runs work again where it may have lost a race to create the same table. */
export async function despiteRaces<T>(work: () => Promise<T>, tries = 3): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (tries <= 1 || error instanceof DOMException) throw error;
    return despiteRaces(work, tries - 1);
  }
}

export async function migrate(sql: Sql, options: MigrateOptions): Promise<void> {
  const version = await despiteRaces(() => migrateOnce(sql, options));
  if (version === MIGRATIONS.length) return;
  const advice =
    version > MIGRATIONS.length
      ? "upgrade freshness-kit"
      : "upgrade its app, and run setup() there";
  throw new Error(
    `the store has schema version ${version} and this release knows ${MIGRATIONS.length}; ${advice}`,
  );
}
