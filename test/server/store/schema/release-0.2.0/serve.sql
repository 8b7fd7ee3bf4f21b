-- The .freshness/store.db of "serve" in freshness-kit 0.2.0, at 12:00 UTC on 15 June 2026. orders is stale, and logged.
-- Never change this file.

CREATE TABLE freshness_schema (version INTEGER PRIMARY KEY);
INSERT INTO freshness_schema VALUES (1);
INSERT INTO freshness_schema VALUES (2);

CREATE TABLE freshness_definitions ( source_key TEXT PRIMARY KEY, name TEXT NOT NULL, source TEXT NOT NULL, kind TEXT NOT NULL, definition TEXT, place TEXT, site TEXT, since_ms BIGINT NOT NULL, renewed_at_ms BIGINT NOT NULL, resumed_at_ms BIGINT, retention_ms BIGINT, retention_at_ms BIGINT, passes BIGINT, passed_at_ms BIGINT, pass_gap_ms BIGINT, awaited_until_ms BIGINT );
INSERT INTO freshness_definitions VALUES ('1r8f1bb0psmtdp', '', 'orders', 'app', '1sorq550bv4ro9', '10xsfc50xmy6nz', NULL, 1781524800098, 1781524800098, NULL, 7776000000, 1781524800098, 1, 1781524800095, 60000, 1781524980095);

CREATE INDEX freshness_definitions_by_source ON freshness_definitions (source);

CREATE TABLE freshness_readings ( source_key TEXT NOT NULL, tenant TEXT NOT NULL, turn BIGINT NOT NULL, claimed_until_ms BIGINT, definition TEXT, proof TEXT, reading TEXT, is_fresh INTEGER, from_ms BIGINT, until_ms BIGINT, checked_at_ms BIGINT, measured_at_ms BIGINT, as_of_ms BIGINT, last_loaded_at_ms BIGINT, warn_at_ms BIGINT, stale_at_ms BIGINT, reason TEXT, upstream TEXT, PRIMARY KEY (source_key, tenant) );
INSERT INTO freshness_readings VALUES ('1r8f1bb0psmtdp', '', 1781524800105, NULL, '1sorq550bv4ro9', '0pqkfn801dji2d', '{"problemsBefore":0,"notice":null,"lineage":null,"turn":1781524800105,"checkedAtMs":1781524800111,"askedAtMs":1781524800105,"wholeAtMs":1781524800105,"costMs":0.7400799999999208,"restMs":0,"billing":null,"problem":null,"asOfMs":1781506800000,"asOfDay":null,"lastLoadedAtMs":null,"measuredAtMs":1781524800105,"futureMs":null,"groups":null,"revision":"0faja921uf0f7k"}', 0, 1781524800111, 1781524935111, 1781524800111, 1781524800105, 1781506800000, NULL, 1781514000000, 1781517600000, NULL, NULL);

CREATE TABLE freshness_history ( source_key TEXT NOT NULL, tenant TEXT NOT NULL, from_ms BIGINT NOT NULL, until_ms BIGINT NOT NULL, checked_at_ms BIGINT NOT NULL, measured_at_ms BIGINT, as_of_ms BIGINT, last_loaded_at_ms BIGINT, warn_at_ms BIGINT, stale_at_ms BIGINT, reason TEXT, upstream TEXT, PRIMARY KEY (source_key, tenant, from_ms) );
INSERT INTO freshness_history VALUES ('1r8f1bb0psmtdp', '', 1781524800111, 1781524935111, 1781524800111, 1781524800105, 1781506800000, NULL, 1781514000000, 1781517600000, NULL, NULL);

CREATE INDEX freshness_history_by_time ON freshness_history (source_key, from_ms);

CREATE TABLE freshness_incidents ( source_key TEXT NOT NULL, tenant TEXT NOT NULL, since_ms BIGINT NOT NULL, opened_at_ms BIGINT NOT NULL, ended_at_ms BIGINT, status TEXT NOT NULL, reason TEXT, details TEXT, PRIMARY KEY (source_key, tenant, since_ms) );
INSERT INTO freshness_incidents VALUES ('1r8f1bb0psmtdp', '', 1781514000000, 1781524800105, NULL, 'stale', NULL, '{"dashboard":null,"upstream":null,"isRemoved":false}');

CREATE TABLE freshness_notices ( source_key TEXT NOT NULL, tenant TEXT NOT NULL, source TEXT NOT NULL, stamp BIGINT NOT NULL, set_at_ms BIGINT NOT NULL, until_ms BIGINT, is_muting INTEGER NOT NULL, ends_with_incident INTEGER NOT NULL, notice TEXT NOT NULL, PRIMARY KEY (source_key, tenant) );

CREATE TABLE freshness_alert_revision (revision BIGINT NOT NULL);
INSERT INTO freshness_alert_revision VALUES (1);

CREATE TABLE freshness_alert_states ( source_key TEXT NOT NULL, tenant TEXT NOT NULL, name TEXT, revision BIGINT NOT NULL, quiet_since_ms BIGINT, state TEXT NOT NULL, PRIMARY KEY (source_key, tenant) );
INSERT INTO freshness_alert_states VALUES ('1r8f1bb0psmtdp', '', '', 1, NULL, '{"key":"1r8f1bb0psmtdp","tenant":null,"source":{"id":"orders","label":"orders","owner":null},"turn":1781524800105,"doubtSinceMs":null,"incident":{"id":"0b44cd030f3ff815f7056a0e","sinceMs":1781514000000,"openedAtMs":1781524800105,"endedAtMs":null,"status":"stale","severity":"critical","reason":null,"dashboards":[],"dashboard":null,"upstream":null,"cover":null,"holdMs":0,"recovery":null,"heard":{"b486010ac5e7":{"severity":"critical","atMs":1781524800122}}},"sent":[{"kind":"opened","to":"b486010ac5e7","atMs":1781524800122}]}');

CREATE INDEX freshness_alert_states_revision ON freshness_alert_states (revision);

CREATE TABLE freshness_deliveries ( id TEXT PRIMARY KEY, name TEXT, revision BIGINT NOT NULL, place INTEGER NOT NULL, attempts INTEGER NOT NULL, due_ms BIGINT NOT NULL, waited_ms BIGINT NOT NULL, counted_at_ms BIGINT NOT NULL, is_replaced INTEGER NOT NULL, content TEXT NOT NULL );
