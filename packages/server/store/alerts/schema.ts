/** The monitor's part of version 2. Rows from version 1 have no `name`: it is not known whose they are. */
export const ALERT_MIGRATION: readonly string[] = [
  "CREATE TABLE freshness_alert_revision (revision BIGINT NOT NULL)",
  "INSERT INTO freshness_alert_revision (revision) SELECT revision FROM freshness_revision",
  `CREATE TABLE freshness_alert_states (
    source_key TEXT NOT NULL,
    tenant TEXT NOT NULL,
    name TEXT,
    revision BIGINT NOT NULL,
    quiet_since_ms BIGINT,
    state TEXT NOT NULL,
    PRIMARY KEY (source_key, tenant)
  )`,
  "CREATE INDEX freshness_alert_states_revision ON freshness_alert_states (revision)",
  `INSERT INTO freshness_alert_states (source_key, tenant, revision, state)
  SELECT '1:' || source, '', revision, watch FROM freshness_watches`,
  `CREATE TABLE freshness_deliveries (
    id TEXT PRIMARY KEY,
    name TEXT,
    revision BIGINT NOT NULL,
    place INTEGER NOT NULL,
    attempts INTEGER NOT NULL,
    due_ms BIGINT NOT NULL,
    waited_ms BIGINT NOT NULL,
    counted_at_ms BIGINT NOT NULL,
    is_replaced INTEGER NOT NULL,
    content TEXT NOT NULL
  )`,
  `INSERT INTO freshness_deliveries
  (id, revision, place, attempts, due_ms, waited_ms, counted_at_ms, is_replaced, content)
  SELECT id, revision, place, attempts, due_ms, 0, 0, 0, letter FROM freshness_outbox`,
  "DROP TABLE freshness_revision",
  "DROP TABLE freshness_watches",
  "DROP TABLE freshness_outbox",
];

/** The key that the rows of version 1 were given. */
export function keyInVersion1(id: string): string {
  return `1:${id}`;
}
