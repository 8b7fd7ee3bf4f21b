-- The .freshness/store.db of "serve" in freshness-kit 0.1.0, at 12:00 UTC on 15 June 2026. orders is stale, and logged.
-- Never change this file.

CREATE TABLE freshness_schema (version INTEGER PRIMARY KEY);
INSERT INTO freshness_schema VALUES (1);

CREATE TABLE freshness_readings ( source TEXT PRIMARY KEY, definition TEXT, turn BIGINT NOT NULL, claimed_until_ms BIGINT, checked_at_ms BIGINT, from_ms BIGINT, until_ms BIGINT, as_of_ms BIGINT, as_of_day TEXT, last_loaded_at_ms BIGINT, measured_at_ms BIGINT, future_ms BIGINT, warn_at_ms BIGINT, stale_at_ms BIGINT, reason TEXT, meaning TEXT );
INSERT INTO freshness_readings VALUES ('orders', '["column","UTC","sqlite",["orders"],"at",null,null]', 1781524800055, NULL, 1781524800056, 1781524800056, 1781524935056, 1781506800000, NULL, NULL, 1781524800056, NULL, 1781514000000, 1781517600000, NULL, NULL);

CREATE TABLE freshness_history ( source TEXT NOT NULL, from_ms BIGINT NOT NULL, until_ms BIGINT NOT NULL, checked_at_ms BIGINT NOT NULL, as_of_ms BIGINT, last_loaded_at_ms BIGINT, warn_at_ms BIGINT, stale_at_ms BIGINT, reason TEXT, PRIMARY KEY (source, from_ms) );
INSERT INTO freshness_history VALUES ('orders', 1781524800056, 1781524935056, 1781524800056, 1781506800000, NULL, 1781514000000, 1781517600000, NULL);

CREATE TABLE freshness_incidents ( source TEXT NOT NULL, since_ms BIGINT NOT NULL, opened_at_ms BIGINT NOT NULL, ended_at_ms BIGINT, status TEXT NOT NULL, reason TEXT, PRIMARY KEY (source, since_ms) );
INSERT INTO freshness_incidents VALUES ('orders', 1781514000000, 1781524800056, NULL, 'stale', NULL);

CREATE TABLE freshness_revision (revision BIGINT NOT NULL);
INSERT INTO freshness_revision VALUES (1);

CREATE TABLE freshness_watches ( source TEXT PRIMARY KEY, revision BIGINT NOT NULL, watch TEXT NOT NULL );
INSERT INTO freshness_watches VALUES ('orders', 1, '{"turn":1781524800055,"unknownSinceMs":null,"incident":{"sinceMs":1781514000000,"openedAtMs":1781524800056,"endedAtMs":null,"status":"stale","reason":null,"told":"critical","outageToldAtMs":null,"dashboards":[],"relapses":0,"limitMs":7200000,"troubleSinceMs":1781514000000,"freshSinceMs":null}}');

CREATE TABLE freshness_outbox ( id TEXT PRIMARY KEY, revision BIGINT NOT NULL, place INTEGER NOT NULL, attempts INTEGER NOT NULL, due_ms BIGINT NOT NULL, letter TEXT NOT NULL );
