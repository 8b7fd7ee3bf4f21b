-- A store at schema version 1, with its log: an open incident whose alert is not delivered yet.
-- Never change this file. A new version of the schema gets a file of its own.

CREATE TABLE freshness_log (table_name TEXT PRIMARY KEY, updated_at TEXT NOT NULL, newest_record_ts TEXT);
INSERT INTO freshness_log VALUES ('orders', '2026-06-15T12:00:00.000+00:00', '2026-06-15T10:01:00.000+00:00');

CREATE TABLE freshness_schema (version INTEGER PRIMARY KEY);
INSERT INTO freshness_schema VALUES (1);

CREATE TABLE freshness_readings ( source TEXT PRIMARY KEY, definition TEXT, turn BIGINT NOT NULL, claimed_until_ms BIGINT, checked_at_ms BIGINT, from_ms BIGINT, until_ms BIGINT, as_of_ms BIGINT, as_of_day TEXT, last_loaded_at_ms BIGINT, measured_at_ms BIGINT, future_ms BIGINT, warn_at_ms BIGINT, stale_at_ms BIGINT, reason TEXT, meaning TEXT );
INSERT INTO freshness_readings VALUES ('orders', '["log","UTC","sqlite",["freshness_log"],"orders"]', 1781524920000, NULL, 1781524920000, 1781524800000, 1781525055000, 1781517660000, NULL, 1781524800000, 1781524920000, NULL, 1781524860000, 1781528460000, NULL, NULL);
INSERT INTO freshness_readings VALUES ('ledger', '["read","UTC"]', 1781524920000, NULL, 1781524920000, 1781524800000, 1781525055000, 1781481600000, '2026-06-15', NULL, 1781524920000, NULL, 1781654400000, 1781740800000, NULL, NULL);

CREATE TABLE freshness_history ( source TEXT NOT NULL, from_ms BIGINT NOT NULL, until_ms BIGINT NOT NULL, checked_at_ms BIGINT NOT NULL, as_of_ms BIGINT, last_loaded_at_ms BIGINT, warn_at_ms BIGINT, stale_at_ms BIGINT, reason TEXT, PRIMARY KEY (source, from_ms) );
INSERT INTO freshness_history VALUES ('orders', 1781524800000, 1781525055000, 1781524920000, 1781517660000, 1781524800000, 1781524860000, 1781528460000, NULL);
INSERT INTO freshness_history VALUES ('ledger', 1781524800000, 1781525055000, 1781524920000, 1781481600000, NULL, 1781654400000, 1781740800000, NULL);

CREATE TABLE freshness_incidents ( source TEXT NOT NULL, since_ms BIGINT NOT NULL, opened_at_ms BIGINT NOT NULL, ended_at_ms BIGINT, status TEXT NOT NULL, reason TEXT, PRIMARY KEY (source, since_ms) );
INSERT INTO freshness_incidents VALUES ('orders', 1781524860000, 1781524920000, NULL, 'warning', NULL);

CREATE TABLE freshness_revision (revision BIGINT NOT NULL);
INSERT INTO freshness_revision VALUES (1);

CREATE TABLE freshness_watches ( source TEXT PRIMARY KEY, revision BIGINT NOT NULL, watch TEXT NOT NULL );
INSERT INTO freshness_watches VALUES ('orders', 1, '{"turn":1781524920000,"unknownSinceMs":null,"incident":{"sinceMs":1781524860000,"openedAtMs":1781524920000,"endedAtMs":null,"status":"warning","reason":null,"told":"warning","outageToldAtMs":null,"dashboards":[],"relapses":0,"limitMs":7200000,"troubleSinceMs":1781524860000,"freshSinceMs":null}}');

CREATE TABLE freshness_outbox ( id TEXT PRIMARY KEY, revision BIGINT NOT NULL, place INTEGER NOT NULL, attempts INTEGER NOT NULL, due_ms BIGINT NOT NULL, letter TEXT NOT NULL );
INSERT INTO freshness_outbox VALUES ('8454b38dc028dd75e2d83dd3d27a4545:be355af2efae', 1, 0, 1, 1781524925000, '{"alert":{"id":"8454b38dc028dd75e2d83dd3d27a4545","kind":"opened","at":"2026-06-15T12:02:00.000Z","title":"orders is late","text":"orders is late. Its newest record is 2 hours 1 minute old, and its limit is 2 hours. Owner: data-eng. Dashboards affected: none.","owner":"data-eng","source":{"id":"orders","label":"orders","owner":"data-eng","status":"warning","asOf":"2026-06-15T10:01:00.000Z","asOfDay":null,"lastLoadedAt":"2026-06-15T12:00:00.000Z","measuredAt":"2026-06-15T12:02:00.000Z","dueAt":null,"warnAt":"2026-06-15T12:01:00.000Z","staleAt":"2026-06-15T13:01:00.000Z","hasSla":true,"problem":null},"dashboards":[],"incidents":[{"source":{"id":"orders","label":"orders","owner":"data-eng","status":"warning","asOf":"2026-06-15T10:01:00.000Z","asOfDay":null,"lastLoadedAt":"2026-06-15T12:00:00.000Z","measuredAt":"2026-06-15T12:02:00.000Z","dueAt":null,"warnAt":"2026-06-15T12:01:00.000Z","staleAt":"2026-06-15T13:01:00.000Z","hasSla":true,"problem":null},"since":"2026-06-15T12:01:00.000Z","durationMs":null,"severity":"warning","previousSeverity":null,"dashboards":[],"text":"orders is late. Its newest record is 2 hours 1 minute old, and its limit is 2 hours."}]},"to":"be355af2efae","recipients":["be355af2efae"]}');
