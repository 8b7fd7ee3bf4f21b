import { toNumber, type Store } from "./store.js";

/** Entry n takes the schema from version n to n + 1. A released entry never changes. */
const MIGRATIONS: readonly (readonly string[])[] = [
  [
    `CREATE TABLE freshness_readings (
      source TEXT PRIMARY KEY,
      definition TEXT,
      turn BIGINT NOT NULL,
      claimed_until_ms BIGINT,
      checked_at_ms BIGINT,
      from_ms BIGINT,
      until_ms BIGINT,
      as_of_ms BIGINT,
      as_of_day TEXT,
      last_loaded_at_ms BIGINT,
      measured_at_ms BIGINT,
      future_ms BIGINT,
      warn_at_ms BIGINT,
      stale_at_ms BIGINT,
      reason TEXT,
      meaning TEXT
    )`,
    `CREATE TABLE freshness_history (
      source TEXT NOT NULL,
      from_ms BIGINT NOT NULL,
      until_ms BIGINT NOT NULL,
      checked_at_ms BIGINT NOT NULL,
      as_of_ms BIGINT,
      last_loaded_at_ms BIGINT,
      warn_at_ms BIGINT,
      stale_at_ms BIGINT,
      reason TEXT,
      PRIMARY KEY (source, from_ms)
    )`,
    `CREATE TABLE freshness_incidents (
      source TEXT NOT NULL,
      since_ms BIGINT NOT NULL,
      opened_at_ms BIGINT NOT NULL,
      ended_at_ms BIGINT,
      status TEXT NOT NULL,
      reason TEXT,
      PRIMARY KEY (source, since_ms)
    )`,
    "CREATE TABLE freshness_revision (revision BIGINT NOT NULL)",
    "INSERT INTO freshness_revision (revision) VALUES (0)",
    `CREATE TABLE freshness_watches (
      source TEXT PRIMARY KEY,
      revision BIGINT NOT NULL,
      watch TEXT NOT NULL
    )`,
    `CREATE TABLE freshness_outbox (
      id TEXT PRIMARY KEY,
      revision BIGINT NOT NULL,
      place INTEGER NOT NULL,
      attempts INTEGER NOT NULL,
      due_ms BIGINT NOT NULL,
      letter TEXT NOT NULL
    )`,
  ],
];

async function versionOf(store: Store): Promise<number> {
  try {
    const [row] = await store.query("SELECT max(version) FROM freshness_schema");
    return toNumber(row?.[0]) ?? 0;
  } catch (error) {
    if (store.database.classify(error) !== "not-found") throw error;
    await store.transact([
      "CREATE TABLE IF NOT EXISTS freshness_schema (version INTEGER PRIMARY KEY)",
    ]);
    return 0;
  }
}

async function migrateOnce(store: Store): Promise<number> {
  const version = await versionOf(store);
  for (let next = version; next < MIGRATIONS.length; next++) {
    // The version comes first: of instances that start together, its key lets one through.
    const claim = `INSERT INTO freshness_schema (version) VALUES (${next + 1})`;
    await store.transact([claim, ...MIGRATIONS[next]!]);
  }
  return version;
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

export async function migrate(store: Store): Promise<void> {
  const version = await despiteRaces(() => migrateOnce(store), MIGRATIONS.length + 2);
  if (version > MIGRATIONS.length) {
    throw new Error(
      `the store has schema version ${version} and this release knows ${MIGRATIONS.length}; upgrade freshness-kit`,
    );
  }
}
