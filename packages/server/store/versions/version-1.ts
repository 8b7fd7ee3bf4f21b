/** The tables of release 0.1.0. */
export const VERSION_1: readonly string[] = [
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
];
