// Every row belongs to an app's name. No table has the column `source` or `source_key`, so an instance
// of an older release that still runs fails on every statement and works alone.

const OF_ENTRY = "app TEXT NOT NULL, source_id TEXT NOT NULL, tenant TEXT NOT NULL";

/** What a stretch of equal readings says. */
const SPAN = `from_ms BIGINT, until_ms BIGINT, checked_at_ms BIGINT, measured_at_ms BIGINT,
  as_of_ms BIGINT, synced_at_ms BIGINT, last_loaded_at_ms BIGINT, warn_at_ms BIGINT, stale_at_ms BIGINT,
  reason TEXT, upstream TEXT, failed_at_ms BIGINT`;

/** It is needed before there is an instance to set the store up, so it is also made on first use. */
export const CREATE_DISCOVERED = `CREATE TABLE IF NOT EXISTS freshness_discovered (
  listing TEXT NOT NULL, source TEXT NOT NULL, facts TEXT NOT NULL, PRIMARY KEY (listing, source))`;

export const VERSION = 3;

export const TABLES: readonly string[] = [
  `CREATE TABLE freshness_apps (app TEXT PRIMARY KEY, pruned_at_ms BIGINT NOT NULL,
    retention_ms BIGINT NOT NULL, retention_at_ms BIGINT NOT NULL)`,
  `CREATE TABLE freshness_readings (${OF_ENTRY}, turn BIGINT NOT NULL, claimed_until_ms BIGINT,
    definition TEXT, proof TEXT, reading TEXT, is_fresh INTEGER,
    has_had_rows INTEGER NOT NULL DEFAULT 0, recorded_failure_ms BIGINT, ${SPAN},
    PRIMARY KEY (app, source_id, tenant))`,
  `CREATE TABLE freshness_history (${OF_ENTRY}, ${SPAN},
    PRIMARY KEY (app, source_id, tenant, from_ms))`,
  "CREATE INDEX freshness_history_by_age ON freshness_history (app, from_ms)",
  `CREATE TABLE freshness_notices (${OF_ENTRY}, stamp BIGINT NOT NULL, set_at_ms BIGINT NOT NULL,
    until_ms BIGINT, is_muting INTEGER NOT NULL, ends_with_incident INTEGER NOT NULL,
    notice TEXT NOT NULL, PRIMARY KEY (app, source_id, tenant))`,
  CREATE_DISCOVERED,

  // The monitor writes these.
  `CREATE TABLE freshness_monitors (app TEXT PRIMARY KEY, revision BIGINT NOT NULL,
    passed_at_ms BIGINT)`,
  `CREATE TABLE freshness_incidents (${OF_ENTRY}, since_ms BIGINT NOT NULL,
    opened_at_ms BIGINT NOT NULL, ended_at_ms BIGINT, status TEXT NOT NULL, reason TEXT, details TEXT,
    PRIMARY KEY (app, source_id, tenant, since_ms))`,
  `CREATE TABLE freshness_alert_states (${OF_ENTRY}, revision BIGINT NOT NULL,
    quiet_since_ms BIGINT, state TEXT NOT NULL, PRIMARY KEY (app, source_id, tenant))`,
  "CREATE INDEX freshness_alert_states_by_revision ON freshness_alert_states (app, revision)",
  `CREATE TABLE freshness_deliveries (app TEXT NOT NULL, id TEXT NOT NULL, revision BIGINT NOT NULL,
    place INTEGER NOT NULL, attempts INTEGER NOT NULL, due_ms BIGINT NOT NULL,
    waited_ms BIGINT NOT NULL, counted_at_ms BIGINT NOT NULL, is_replaced INTEGER NOT NULL,
    content TEXT NOT NULL, PRIMARY KEY (app, id))`,

  // The sets of rows that an upgrade found: whose they are, and under which name they are held.
  `CREATE TABLE freshness_claims (id TEXT PRIMARY KEY, source_id TEXT NOT NULL, definition TEXT,
    place TEXT, site TEXT, used_until_ms BIGINT NOT NULL, app TEXT, held_by TEXT NOT NULL)`,
];

/** The tables with rows of entries, each with its key after `app`. */
export const KEYS = {
  history: "source_id, tenant, from_ms",
  incidents: "source_id, tenant, since_ms",
  readings: "source_id, tenant",
  notices: "source_id, tenant",
  alert_states: "source_id, tenant",
};

/** The tables of every version of the store, and the logs under their default names. */
export const OWN_TABLES =
  /^freshness_((tenant_)?log|schema|apps|claims|definitions|discovered|readings|history|incidents|notices|monitors|revision|watches|outbox|alert\w*|deliveries)$/;
