import { DAY_MS } from "../../../core/shared.js";
import { ALERT_MIGRATION } from "../alerts/schema.js";

// No table of version 1 keeps its `source` column. So an instance of 0.1.0 that still runs fails on
// every statement and works alone, where it might otherwise prune or overwrite rows of this version.

const TABLES = [
  `CREATE TABLE freshness_definitions (
    source_key TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    source TEXT NOT NULL,
    kind TEXT NOT NULL,
    definition TEXT,
    place TEXT,
    site TEXT,
    since_ms BIGINT NOT NULL,
    renewed_at_ms BIGINT NOT NULL,
    resumed_at_ms BIGINT,
    retention_ms BIGINT,
    retention_at_ms BIGINT,
    passes BIGINT,
    passed_at_ms BIGINT,
    pass_gap_ms BIGINT,
    awaited_until_ms BIGINT
  )`,
  "CREATE INDEX freshness_definitions_by_source ON freshness_definitions (source)",
  `CREATE TABLE freshness_readings (
    source_key TEXT NOT NULL,
    tenant TEXT NOT NULL,
    turn BIGINT NOT NULL,
    claimed_until_ms BIGINT,
    definition TEXT,
    proof TEXT,
    reading TEXT,
    is_fresh INTEGER,
    from_ms BIGINT,
    until_ms BIGINT,
    checked_at_ms BIGINT,
    measured_at_ms BIGINT,
    as_of_ms BIGINT,
    last_loaded_at_ms BIGINT,
    warn_at_ms BIGINT,
    stale_at_ms BIGINT,
    reason TEXT,
    upstream TEXT,
    PRIMARY KEY (source_key, tenant)
  )`,
  `CREATE TABLE freshness_history (
    source_key TEXT NOT NULL,
    tenant TEXT NOT NULL,
    from_ms BIGINT NOT NULL,
    until_ms BIGINT NOT NULL,
    checked_at_ms BIGINT NOT NULL,
    measured_at_ms BIGINT,
    as_of_ms BIGINT,
    last_loaded_at_ms BIGINT,
    warn_at_ms BIGINT,
    stale_at_ms BIGINT,
    reason TEXT,
    upstream TEXT,
    PRIMARY KEY (source_key, tenant, from_ms)
  )`,
  "CREATE INDEX freshness_history_by_time ON freshness_history (source_key, from_ms)",
  `CREATE TABLE freshness_incidents (
    source_key TEXT NOT NULL,
    tenant TEXT NOT NULL,
    since_ms BIGINT NOT NULL,
    opened_at_ms BIGINT NOT NULL,
    ended_at_ms BIGINT,
    status TEXT NOT NULL,
    reason TEXT,
    details TEXT,
    PRIMARY KEY (source_key, tenant, since_ms)
  )`,
  `CREATE TABLE freshness_notices (
    source_key TEXT NOT NULL,
    tenant TEXT NOT NULL,
    source TEXT NOT NULL,
    stamp BIGINT NOT NULL,
    set_at_ms BIGINT NOT NULL,
    until_ms BIGINT,
    is_muting INTEGER NOT NULL,
    ends_with_incident INTEGER NOT NULL,
    notice TEXT NOT NULL,
    PRIMARY KEY (source_key, tenant)
  )`,
];

const REPLACED = ["freshness_readings", "freshness_history", "freshness_incidents"];
const TIMES =
  "from_ms, until_ms, checked_at_ms, as_of_ms, last_loaded_at_ms, warn_at_ms, stale_at_ms";

const json = (column: string): string => `coalesce(CAST(${column} AS TEXT), 'null')`;

/** Only its facts: nothing shows which rows it was of, so it never stands in for a check. */
const READING = `'{"asOfMs":' || ${json("as_of_ms")}
  || ',"asOfDay":' || coalesce('"' || as_of_day || '"', 'null')
  || ',"lastLoadedAtMs":' || ${json("last_loaded_at_ms")}
  || ',"measuredAtMs":' || ${json("measured_at_ms")}
  || ',"futureMs":' || ${json("future_ms")}
  || ',"groups":null,"revision":null,"problem":null,"problemsBefore":0,"notice":null,"lineage":null'
  || ',"turn":' || turn || ',"checkedAtMs":' || checked_at_ms || ',"askedAtMs":' || checked_at_ms
  || ',"wholeAtMs":' || checked_at_ms || ',"costMs":0,"restMs":0,"billing":null}'`;

/** Adds names, tenants and notices. Each source's rows wait a day for an app that still has it. */
export function version2(nowMs: number): string[] {
  return [
    ...REPLACED.map((table) => `ALTER TABLE ${table} RENAME TO ${table}_1`),
    ...TABLES,
    `INSERT INTO freshness_definitions (source_key, name, source, kind, since_ms, renewed_at_ms, awaited_until_ms)
    SELECT '1:' || source, '', source, 'version-1', 0, ${nowMs}, ${nowMs + DAY_MS} FROM (
      ${[...REPLACED.map((table) => `${table}_1`), "freshness_watches"]
        .map((table) => `SELECT source FROM ${table}`)
        .join(" UNION ")}
    ) AS sources`,
    `INSERT INTO freshness_readings (source_key, tenant, turn, reading, measured_at_ms, reason, ${TIMES})
    SELECT '1:' || source, '', turn, ${READING}, measured_at_ms, reason, ${TIMES}
    FROM freshness_readings_1 WHERE checked_at_ms IS NOT NULL`,
    `INSERT INTO freshness_history (source_key, tenant, measured_at_ms, reason, ${TIMES})
    SELECT '1:' || source, '', CASE WHEN reason IS NULL THEN checked_at_ms END, reason, ${TIMES}
    FROM freshness_history_1`,
    `INSERT INTO freshness_incidents (source_key, tenant, since_ms, opened_at_ms, ended_at_ms, status, reason)
    SELECT '1:' || source, '', since_ms, opened_at_ms, ended_at_ms, status, reason FROM freshness_incidents_1`,
    ...REPLACED.map((table) => `DROP TABLE ${table}_1`),
    ...ALERT_MIGRATION,
  ];
}
