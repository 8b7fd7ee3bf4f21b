-- A store at schema version 3, with its log: an open incident whose alert is not delivered yet, a tenant, a notice,
-- a sync and a failed run. Never change this file. A new version of the schema gets a file of its own.

CREATE TABLE `freshness_log` (table_name TEXT, updated_at TEXT NOT NULL, newest_record_ts TEXT, PRIMARY KEY (table_name));
INSERT INTO freshness_log VALUES ('orders', '2026-06-15T12:00:00.000+00:00', '2026-06-15T10:01:00.000+00:00');

CREATE TABLE freshness_schema (version INTEGER PRIMARY KEY);
INSERT INTO freshness_schema VALUES (3);

CREATE TABLE freshness_apps (app TEXT PRIMARY KEY, pruned_at_ms BIGINT NOT NULL, retention_ms BIGINT NOT NULL, retention_at_ms BIGINT NOT NULL);
INSERT INTO freshness_apps VALUES ('shop', 1781524800000, 7776000000, 1781524800000);

CREATE TABLE freshness_readings (app TEXT NOT NULL, source_id TEXT NOT NULL, tenant TEXT NOT NULL, turn BIGINT NOT NULL, claimed_until_ms BIGINT, definition TEXT, proof TEXT, reading TEXT, is_fresh INTEGER, has_had_rows INTEGER NOT NULL DEFAULT 0, failed_at_ms BIGINT, from_ms BIGINT, until_ms BIGINT, checked_at_ms BIGINT, measured_at_ms BIGINT, as_of_ms BIGINT, synced_at_ms BIGINT, last_loaded_at_ms BIGINT, warn_at_ms BIGINT, stale_at_ms BIGINT, reason TEXT, upstream TEXT, PRIMARY KEY (app, source_id, tenant));
INSERT INTO freshness_readings VALUES ('shop', 'orders', '', 1781524920000, NULL, '1y8135g1svb0h3', '1cm2chv0c0vim1', '{"asOfMs":1781517660000,"asOfDay":null,"lastLoadedAtMs":1781524800000,"measuredAtMs":1781524920000,"futureMs":null,"groups":null,"revision":"0eq1drj0nqaou9","problem":null,"problemsBefore":0,"notice":null,"lineage":null,"turn":1781524920000,"checkedAtMs":1781524920000,"askedAtMs":1781524920000,"costMs":0.5924900000009075,"restMs":66,"isBilled":false}', 0, 1, NULL, 1781524800000, 1781525055000, 1781524920000, 1781524920000, 1781517660000, NULL, 1781524800000, 1781524860000, 1781528460000, NULL, NULL);
INSERT INTO freshness_readings VALUES ('shop', 'syncs', 'acme', 1781524920000, NULL, '00vv83o18z8kjs', '1txzxyt0shmffd', '{"asOfMs":1781521200000,"asOfDay":null,"lastLoadedAtMs":null,"measuredAtMs":1781524920000,"futureMs":null,"groups":null,"revision":"0x79cgz1im5dzo","problem":null,"problemsBefore":0,"notice":null,"lineage":null,"turn":1781524920000,"checkedAtMs":1781524920000,"askedAtMs":1781524920000,"costMs":0.03875999999945634,"restMs":5,"isBilled":false}', 1, 1, NULL, 1781524800000, 1781525055000, 1781524920000, 1781524920000, 1781521200000, NULL, NULL, 1781694000000, 1781780400000, NULL, NULL);
INSERT INTO freshness_readings VALUES ('shop', 'ledger', '', 1781524920000, NULL, '0zkciyv0so1sed', '0ps03qj16wz1c7', '{"asOfMs":1781481600000,"asOfDay":"2026-06-15","lastLoadedAtMs":null,"measuredAtMs":1781524920000,"futureMs":null,"groups":null,"revision":"1rpnp3b1g51lq4","problem":null,"problemsBefore":0,"notice":null,"lineage":null,"turn":1781524920000,"checkedAtMs":1781524920000,"askedAtMs":1781524920000,"costMs":0.14298000000053435,"restMs":16,"isBilled":false}', 1, 1, NULL, 1781524800000, 1781525055000, 1781524920000, 1781524920000, 1781481600000, NULL, NULL, 1781654400000, 1781740800000, NULL, NULL);
INSERT INTO freshness_readings VALUES ('shop', 'refunds', '', 1781524920000, NULL, '0ifj62q11kkshh', '1wjogqz1iuljan', '{"asOfMs":1781265600000,"asOfDay":null,"lastLoadedAtMs":null,"measuredAtMs":1781524920000,"futureMs":null,"groups":null,"revision":"18tfkin0eczd0o","lastSyncMs":1781481600000,"problem":null,"problemsBefore":0,"notice":null,"lineage":null,"turn":1781524920000,"checkedAtMs":1781524920000,"askedAtMs":1781524920000,"costMs":0.1371999999992113,"restMs":16,"isBilled":false}', 1, 1, NULL, 1781524800000, 1781525055000, 1781524920000, 1781524920000, 1781265600000, 1781481600000, NULL, 1781568000000, 1781611200000, NULL, NULL);

CREATE TABLE freshness_history (app TEXT NOT NULL, source_id TEXT NOT NULL, tenant TEXT NOT NULL, from_ms BIGINT, until_ms BIGINT, checked_at_ms BIGINT, measured_at_ms BIGINT, as_of_ms BIGINT, synced_at_ms BIGINT, last_loaded_at_ms BIGINT, warn_at_ms BIGINT, stale_at_ms BIGINT, reason TEXT, upstream TEXT, PRIMARY KEY (app, source_id, tenant, from_ms));
INSERT INTO freshness_history VALUES ('shop', 'orders', '', 1781524800000, 1781525055000, 1781524920000, 1781524920000, 1781517660000, NULL, 1781524800000, 1781524860000, 1781528460000, NULL, NULL);
INSERT INTO freshness_history VALUES ('shop', 'syncs', 'acme', 1781524800000, 1781525055000, 1781524920000, 1781524920000, 1781521200000, NULL, NULL, 1781694000000, 1781780400000, NULL, NULL);
INSERT INTO freshness_history VALUES ('shop', 'ledger', '', 1781524800000, 1781525055000, 1781524920000, 1781524920000, 1781481600000, NULL, NULL, 1781654400000, 1781740800000, NULL, NULL);
INSERT INTO freshness_history VALUES ('shop', 'refunds', '', 1781524800000, 1781525055000, 1781524920000, 1781524920000, 1781265600000, 1781481600000, NULL, 1781568000000, 1781611200000, NULL, NULL);

CREATE INDEX freshness_history_by_age ON freshness_history (app, from_ms);

CREATE TABLE freshness_notices (app TEXT NOT NULL, source_id TEXT NOT NULL, tenant TEXT NOT NULL, stamp BIGINT NOT NULL, set_at_ms BIGINT NOT NULL, until_ms BIGINT, is_muting INTEGER NOT NULL, ends_with_incident INTEGER NOT NULL, notice TEXT NOT NULL, PRIMARY KEY (app, source_id, tenant));
INSERT INTO freshness_notices VALUES ('shop', 'syncs', 'acme', 1989230347, 1781524800000, NULL, 0, 0, '{"text":"Reconnect your account.","url":"/settings","from":null,"until":null}');

CREATE TABLE freshness_discovered ( listing TEXT NOT NULL, source TEXT NOT NULL, facts TEXT NOT NULL, PRIMARY KEY (listing, source));

CREATE TABLE freshness_monitors (app TEXT PRIMARY KEY, revision BIGINT NOT NULL, passed_at_ms BIGINT);
INSERT INTO freshness_monitors VALUES ('shop', 1, 1781524920000);

CREATE TABLE freshness_incidents (app TEXT NOT NULL, source_id TEXT NOT NULL, tenant TEXT NOT NULL, since_ms BIGINT NOT NULL, opened_at_ms BIGINT NOT NULL, ended_at_ms BIGINT, status TEXT NOT NULL, reason TEXT, details TEXT, PRIMARY KEY (app, source_id, tenant, since_ms));
INSERT INTO freshness_incidents VALUES ('shop', 'orders', '', 1781524860000, 1781524920000, NULL, 'warning', NULL, '{"dashboard":null,"upstream":null,"isRemoved":false}');

CREATE TABLE freshness_alert_states (app TEXT NOT NULL, source_id TEXT NOT NULL, tenant TEXT NOT NULL, revision BIGINT NOT NULL, quiet_since_ms BIGINT, state TEXT NOT NULL, PRIMARY KEY (app, source_id, tenant));
INSERT INTO freshness_alert_states VALUES ('shop', 'orders', '', 1, NULL, '{"tenant":null,"source":{"id":"orders","label":"orders","owner":"data-eng"},"turn":1781524920000,"unconfirmedSinceMs":null,"incident":{"id":"9fb9f9c863deb770f477688e","sinceMs":1781524860000,"openedAtMs":1781524920000,"endedAtMs":null,"status":"warning","severity":"warning","reason":null,"dashboards":[],"dashboard":null,"upstream":null,"cover":null,"holdMs":0,"recovery":null,"heard":{"a860634c35e1":{"severity":"warning","atMs":1781524920000}}},"sent":[{"kind":"opened","to":"a860634c35e1","atMs":1781524920000}]}');

CREATE INDEX freshness_alert_states_by_revision ON freshness_alert_states (app, revision);

CREATE TABLE freshness_deliveries (app TEXT NOT NULL, id TEXT NOT NULL, revision BIGINT NOT NULL, place INTEGER NOT NULL, attempts INTEGER NOT NULL, due_ms BIGINT NOT NULL, waited_ms BIGINT NOT NULL, counted_at_ms BIGINT NOT NULL, is_replaced INTEGER NOT NULL, content TEXT NOT NULL, PRIMARY KEY (app, id));
INSERT INTO freshness_deliveries VALUES ('shop', 'c0e6967d7db721d5abf05905fdfbd392:a860634c35e1', 1, 0, 1, 1781524925000, 0, 1781524920000, 0, '{"alert":{"id":"c0e6967d7db721d5abf05905fdfbd392","kind":"opened","at":"2026-06-15T12:02:00.000Z","title":"orders is late","text":"orders is late. Its newest record is 2 hours 1 minute old, and its limit is 2 hours. Owner: data-eng. Dashboards affected: none.","owner":"data-eng","source":{"id":"orders","label":"orders","owner":"data-eng","status":"warning","asOf":"2026-06-15T10:01:00.000Z","asOfDay":null,"lastLoadedAt":"2026-06-15T12:00:00.000Z","measuredAt":"2026-06-15T12:02:00.000Z","dueAt":null,"warnAt":"2026-06-15T12:01:00.000Z","staleAt":"2026-06-15T13:01:00.000Z","hasSla":true,"problem":null,"revision":"0eq1drj0nqaou9"},"dashboards":[],"incidents":[{"source":{"id":"orders","label":"orders","owner":"data-eng","status":"warning","asOf":"2026-06-15T10:01:00.000Z","asOfDay":null,"lastLoadedAt":"2026-06-15T12:00:00.000Z","measuredAt":"2026-06-15T12:02:00.000Z","dueAt":null,"warnAt":"2026-06-15T12:01:00.000Z","staleAt":"2026-06-15T13:01:00.000Z","hasSla":true,"problem":null,"revision":"0eq1drj0nqaou9"},"tenant":null,"since":"2026-06-15T12:01:00.000Z","durationMs":null,"severity":"warning","previousSeverity":null,"dashboards":[],"affects":[],"fix":null,"runbook":null,"url":null,"text":"orders is late. Its newest record is 2 hours 1 minute old, and its limit is 2 hours."}],"incidentCount":1},"to":"a860634c35e1","recipients":["a860634c35e1"]}');

CREATE TABLE freshness_claims (id TEXT PRIMARY KEY, source_id TEXT NOT NULL, definition TEXT, place TEXT, site TEXT, used_until_ms BIGINT NOT NULL, app TEXT, is_moved INTEGER NOT NULL);
