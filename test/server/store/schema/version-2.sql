-- A store at schema version 2, with its log: an open incident whose alert is not delivered yet, a tenant and a notice.
-- Never change this file. A new version of the schema gets a file of its own.

CREATE TABLE `freshness_log` (table_name TEXT, updated_at TEXT NOT NULL, newest_record_ts TEXT, PRIMARY KEY (table_name));
INSERT INTO freshness_log VALUES ('orders', '2026-06-15T12:00:00.000+00:00', '2026-06-15T10:01:00.000+00:00');

CREATE TABLE freshness_schema (version INTEGER PRIMARY KEY);
INSERT INTO freshness_schema VALUES (1);
INSERT INTO freshness_schema VALUES (2);

CREATE TABLE freshness_definitions ( source_key TEXT PRIMARY KEY, name TEXT NOT NULL, source TEXT NOT NULL, kind TEXT NOT NULL, definition TEXT, place TEXT, site TEXT, since_ms BIGINT NOT NULL, renewed_at_ms BIGINT NOT NULL, resumed_at_ms BIGINT, retention_ms BIGINT, retention_at_ms BIGINT, passes BIGINT, passed_at_ms BIGINT, pass_gap_ms BIGINT, awaited_until_ms BIGINT );
INSERT INTO freshness_definitions VALUES ('1r7thzo0xze0i7', 'shop', 'orders', 'app', '1y8135g1svb0h3', NULL, NULL, 1781524800000, 1781524920000, NULL, 7776000000, 1781524920000, 3, 1781524920000, 60000, 1781525100000);
INSERT INTO freshness_definitions VALUES ('0qiiach1e8t7cc', 'shop', 'syncs', 'app', '00vv83o18z8kjs', NULL, NULL, 1781524800000, 1781524920000, NULL, 7776000000, 1781524920000, 3, 1781524920000, 60000, 1781525100000);
INSERT INTO freshness_definitions VALUES ('0drj6o416cwl1b', 'shop', 'ledger', 'app', '0zkciyv0so1sed', NULL, NULL, 1781524800000, 1781524920000, NULL, 7776000000, 1781524920000, 3, 1781524920000, 60000, 1781525100000);

CREATE INDEX freshness_definitions_by_source ON freshness_definitions (source);

CREATE TABLE freshness_readings ( source_key TEXT NOT NULL, tenant TEXT NOT NULL, turn BIGINT NOT NULL, claimed_until_ms BIGINT, definition TEXT, proof TEXT, reading TEXT, is_fresh INTEGER, from_ms BIGINT, until_ms BIGINT, checked_at_ms BIGINT, measured_at_ms BIGINT, as_of_ms BIGINT, last_loaded_at_ms BIGINT, warn_at_ms BIGINT, stale_at_ms BIGINT, reason TEXT, upstream TEXT, PRIMARY KEY (source_key, tenant) );
INSERT INTO freshness_readings VALUES ('1r7thzo0xze0i7', '', 1781524920000, NULL, '1y8135g1svb0h3', '07lldgf07y3egs', '{"asOfMs":1781517660000,"asOfDay":null,"lastLoadedAtMs":1781524800000,"measuredAtMs":1781524920000,"futureMs":null,"groups":null,"revision":"0867oqp0362kqg","problem":null,"problemsBefore":0,"notice":null,"lineage":null,"turn":1781524920000,"checkedAtMs":1781524920000,"askedAtMs":1781524920000,"wholeAtMs":1781524920000,"costMs":0.37611999999899126,"restMs":42,"billing":null}', 0, 1781524800000, 1781525055000, 1781524920000, 1781524920000, 1781517660000, 1781524800000, 1781524860000, 1781528460000, NULL, NULL);
INSERT INTO freshness_readings VALUES ('0qiiach1e8t7cc', 'acme', 1781524920000, NULL, '00vv83o18z8kjs', '0ktpqoq1k60o21', '{"asOfMs":1781521200000,"asOfDay":null,"lastLoadedAtMs":null,"measuredAtMs":1781524920000,"futureMs":null,"groups":null,"revision":"1382hy80m4bc33","problem":null,"problemsBefore":0,"notice":null,"lineage":null,"turn":1781524920000,"checkedAtMs":1781524920000,"askedAtMs":1781524920000,"wholeAtMs":1781524920000,"costMs":0.022589999998672283,"restMs":3,"billing":null}', 1, 1781524800000, 1781525055000, 1781524920000, 1781524920000, 1781521200000, NULL, 1781694000000, 1781780400000, NULL, NULL);
INSERT INTO freshness_readings VALUES ('0drj6o416cwl1b', '', 1781524920000, NULL, '0zkciyv0so1sed', '0j1qvtg1ctwhrm', '{"asOfMs":1781481600000,"asOfDay":"2026-06-15","lastLoadedAtMs":null,"measuredAtMs":1781524920000,"futureMs":null,"groups":null,"revision":"0p0l8y20j7c9g0","problem":null,"problemsBefore":0,"notice":null,"lineage":null,"turn":1781524920000,"checkedAtMs":1781524920000,"askedAtMs":1781524920000,"wholeAtMs":1781524920000,"costMs":0.12216999999873224,"restMs":14,"billing":null}', 1, 1781524800000, 1781525055000, 1781524920000, 1781524920000, 1781481600000, NULL, 1781654400000, 1781740800000, NULL, NULL);

CREATE TABLE freshness_history ( source_key TEXT NOT NULL, tenant TEXT NOT NULL, from_ms BIGINT NOT NULL, until_ms BIGINT NOT NULL, checked_at_ms BIGINT NOT NULL, measured_at_ms BIGINT, as_of_ms BIGINT, last_loaded_at_ms BIGINT, warn_at_ms BIGINT, stale_at_ms BIGINT, reason TEXT, upstream TEXT, PRIMARY KEY (source_key, tenant, from_ms) );
INSERT INTO freshness_history VALUES ('1r7thzo0xze0i7', '', 1781524800000, 1781525055000, 1781524920000, 1781524920000, 1781517660000, 1781524800000, 1781524860000, 1781528460000, NULL, NULL);
INSERT INTO freshness_history VALUES ('0qiiach1e8t7cc', 'acme', 1781524800000, 1781525055000, 1781524920000, 1781524920000, 1781521200000, NULL, 1781694000000, 1781780400000, NULL, NULL);
INSERT INTO freshness_history VALUES ('0drj6o416cwl1b', '', 1781524800000, 1781525055000, 1781524920000, 1781524920000, 1781481600000, NULL, 1781654400000, 1781740800000, NULL, NULL);

CREATE INDEX freshness_history_by_time ON freshness_history (source_key, from_ms);

CREATE TABLE freshness_incidents ( source_key TEXT NOT NULL, tenant TEXT NOT NULL, since_ms BIGINT NOT NULL, opened_at_ms BIGINT NOT NULL, ended_at_ms BIGINT, status TEXT NOT NULL, reason TEXT, details TEXT, PRIMARY KEY (source_key, tenant, since_ms) );
INSERT INTO freshness_incidents VALUES ('1r7thzo0xze0i7', '', 1781524860000, 1781524920000, NULL, 'warning', NULL, '{"dashboard":null,"upstream":null,"isRemoved":false}');

CREATE TABLE freshness_notices ( source_key TEXT NOT NULL, tenant TEXT NOT NULL, source TEXT NOT NULL, stamp BIGINT NOT NULL, set_at_ms BIGINT NOT NULL, until_ms BIGINT, is_muting INTEGER NOT NULL, ends_with_incident INTEGER NOT NULL, notice TEXT NOT NULL, PRIMARY KEY (source_key, tenant) );
INSERT INTO freshness_notices VALUES ('0qiiach1e8t7cc', 'acme', 'syncs', 1930029205, 1781524800000, NULL, 0, 0, '{"text":"Reconnect your account.","url":"/settings","from":null,"until":null}');

CREATE TABLE freshness_alert_revision (revision BIGINT NOT NULL);
INSERT INTO freshness_alert_revision VALUES (1);

CREATE TABLE freshness_alert_states ( source_key TEXT NOT NULL, tenant TEXT NOT NULL, name TEXT, revision BIGINT NOT NULL, quiet_since_ms BIGINT, state TEXT NOT NULL, PRIMARY KEY (source_key, tenant) );
INSERT INTO freshness_alert_states VALUES ('1r7thzo0xze0i7', '', 'shop', 1, NULL, '{"key":"1r7thzo0xze0i7","tenant":null,"source":{"id":"orders","label":"orders","owner":"data-eng"},"turn":1781524920000,"doubtSinceMs":null,"incident":{"id":"0110c46eb3f31e805083f4f0","sinceMs":1781524860000,"openedAtMs":1781524920000,"endedAtMs":null,"status":"warning","severity":"warning","reason":null,"dashboards":[],"dashboard":null,"upstream":null,"cover":null,"holdMs":0,"recovery":null,"heard":{"be355af2efae":{"severity":"warning","atMs":1781524920000}}},"sent":[{"kind":"opened","to":"be355af2efae","atMs":1781524920000}]}');

CREATE INDEX freshness_alert_states_revision ON freshness_alert_states (revision);

CREATE TABLE freshness_deliveries ( id TEXT PRIMARY KEY, name TEXT, revision BIGINT NOT NULL, place INTEGER NOT NULL, attempts INTEGER NOT NULL, due_ms BIGINT NOT NULL, waited_ms BIGINT NOT NULL, counted_at_ms BIGINT NOT NULL, is_replaced INTEGER NOT NULL, content TEXT NOT NULL );
INSERT INTO freshness_deliveries VALUES ('fc3298de10dfb0e390242b53ee5f4cc6:be355af2efae', 'shop', 1, 0, 1, 1781524925000, 0, 1781524920000, 0, '{"alert":{"id":"fc3298de10dfb0e390242b53ee5f4cc6","kind":"opened","at":"2026-06-15T12:02:00.000Z","title":"orders is late","text":"orders is late. Its newest record is 2 hours 1 minute old, and its limit is 2 hours. Owner: data-eng. Dashboards affected: none.","owner":"data-eng","source":{"id":"orders","label":"orders","owner":"data-eng","status":"warning","asOf":"2026-06-15T10:01:00.000Z","asOfDay":null,"lastLoadedAt":"2026-06-15T12:00:00.000Z","measuredAt":"2026-06-15T12:02:00.000Z","dueAt":null,"warnAt":"2026-06-15T12:01:00.000Z","staleAt":"2026-06-15T13:01:00.000Z","hasSla":true,"problem":null,"revision":"0867oqp0362kqg"},"dashboards":[],"incidents":[{"source":{"id":"orders","label":"orders","owner":"data-eng","status":"warning","asOf":"2026-06-15T10:01:00.000Z","asOfDay":null,"lastLoadedAt":"2026-06-15T12:00:00.000Z","measuredAt":"2026-06-15T12:02:00.000Z","dueAt":null,"warnAt":"2026-06-15T12:01:00.000Z","staleAt":"2026-06-15T13:01:00.000Z","hasSla":true,"problem":null,"revision":"0867oqp0362kqg"},"tenant":null,"since":"2026-06-15T12:01:00.000Z","durationMs":null,"severity":"warning","previousSeverity":null,"dashboards":[],"affects":[],"fix":null,"runbook":null,"url":null,"text":"orders is late. Its newest record is 2 hours 1 minute old, and its limit is 2 hours."}],"incidentCount":1},"to":"be355af2efae","recipients":["be355af2efae"],"sourceKeys":["1r7thzo0xze0i7"]}');
