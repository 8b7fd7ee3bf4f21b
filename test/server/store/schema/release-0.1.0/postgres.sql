-- Written by freshness-kit 0.1.0 into PostgreSQL 15, from 12:00 to 12:20 UTC on 15 June 2026.
-- orders: late since 12:15, and its alert waits. refunds: late from 12:05 to 12:10. legacy: stale, and told.
-- ledger: a date, fresh. tokyo: dated two hours ahead. Never change this file.

CREATE TABLE public.freshness_history (
    source text NOT NULL,
    from_ms bigint NOT NULL,
    until_ms bigint NOT NULL,
    checked_at_ms bigint NOT NULL,
    as_of_ms bigint,
    last_loaded_at_ms bigint,
    warn_at_ms bigint,
    stale_at_ms bigint,
    reason text
);
CREATE TABLE public.freshness_incidents (
    source text NOT NULL,
    since_ms bigint NOT NULL,
    opened_at_ms bigint NOT NULL,
    ended_at_ms bigint,
    status text NOT NULL,
    reason text
);
CREATE TABLE public.freshness_log (
    table_name text NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    newest_record_ts timestamp with time zone
);
CREATE TABLE public.freshness_outbox (
    id text NOT NULL,
    revision bigint NOT NULL,
    place integer NOT NULL,
    attempts integer NOT NULL,
    due_ms bigint NOT NULL,
    letter text NOT NULL
);
CREATE TABLE public.freshness_readings (
    source text NOT NULL,
    definition text,
    turn bigint NOT NULL,
    claimed_until_ms bigint,
    checked_at_ms bigint,
    from_ms bigint,
    until_ms bigint,
    as_of_ms bigint,
    as_of_day text,
    last_loaded_at_ms bigint,
    measured_at_ms bigint,
    future_ms bigint,
    warn_at_ms bigint,
    stale_at_ms bigint,
    reason text,
    meaning text
);
CREATE TABLE public.freshness_revision (
    revision bigint NOT NULL
);
CREATE TABLE public.freshness_schema (
    version integer NOT NULL
);
CREATE TABLE public.freshness_watches (
    source text NOT NULL,
    revision bigint NOT NULL,
    watch text NOT NULL
);
INSERT INTO public.freshness_history VALUES ('ledger', 1781524800000, 1781526135000, 1781526000000, 1781481600000, NULL, 1781654400000, 1781740800000, NULL);
INSERT INTO public.freshness_history VALUES ('legacy', 1781524800000, 1781526135000, 1781526000000, 1781492400000, NULL, 1781496000000, 1781497800000, NULL);
INSERT INTO public.freshness_history VALUES ('refunds', 1781525400000, 1781526135000, 1781526000000, 1781525340000, NULL, 1781528940000, 1781530740000, NULL);
INSERT INTO public.freshness_history VALUES ('tokyo', 1781524800000, 1781526135000, 1781526000000, NULL, NULL, NULL, NULL, 'future-timestamp');
INSERT INTO public.freshness_history VALUES ('orders', 1781524800000, 1781526135000, 1781526000000, 1781518500000, 1781524800000, 1781525700000, 1781529300000, NULL);
INSERT INTO public.freshness_history VALUES ('refunds', 1781524800000, 1781525475000, 1781525340000, 1781521500000, NULL, 1781525100000, 1781526900000, NULL);
INSERT INTO public.freshness_incidents VALUES ('legacy', 1781496000000, 1781524800000, NULL, 'stale', NULL);
INSERT INTO public.freshness_incidents VALUES ('refunds', 1781525100000, 1781525160000, 1781525400000, 'warning', NULL);
INSERT INTO public.freshness_incidents VALUES ('orders', 1781525700000, 1781525760000, NULL, 'warning', NULL);
INSERT INTO public.freshness_log VALUES ('orders', '2026-06-15 12:00:00+00', '2026-06-15 10:15:00+00');
INSERT INTO public.freshness_outbox VALUES ('edc3ba97df7cac5198f921503a5d3821:b11a91aa7c5c', 4, 0, 5, 1781526080000, '{"alert":{"id":"edc3ba97df7cac5198f921503a5d3821","kind":"opened","at":"2026-06-15T12:16:00.000Z","title":"orders is late","text":"orders is late. Its newest record is 2 hours 1 minute old, and its limit is 2 hours. Owner: data-eng. Dashboards affected: none.","owner":"data-eng","source":{"id":"orders","label":"orders","owner":"data-eng","status":"warning","asOf":"2026-06-15T10:15:00.000Z","asOfDay":null,"lastLoadedAt":"2026-06-15T12:00:00.000Z","measuredAt":"2026-06-15T12:16:00.000Z","dueAt":null,"warnAt":"2026-06-15T12:15:00.000Z","staleAt":"2026-06-15T13:15:00.000Z","hasSla":true,"problem":null},"dashboards":[],"incidents":[{"source":{"id":"orders","label":"orders","owner":"data-eng","status":"warning","asOf":"2026-06-15T10:15:00.000Z","asOfDay":null,"lastLoadedAt":"2026-06-15T12:00:00.000Z","measuredAt":"2026-06-15T12:16:00.000Z","dueAt":null,"warnAt":"2026-06-15T12:15:00.000Z","staleAt":"2026-06-15T13:15:00.000Z","hasSla":true,"problem":null},"since":"2026-06-15T12:15:00.000Z","durationMs":null,"severity":"warning","previousSeverity":null,"dashboards":[],"text":"orders is late. Its newest record is 2 hours 1 minute old, and its limit is 2 hours."}]},"to":"b11a91aa7c5c","recipients":["b11a91aa7c5c"]}');
INSERT INTO public.freshness_readings VALUES ('ledger', '["read","UTC"]', 1781526000000, NULL, 1781526000000, 1781524800000, 1781526135000, 1781481600000, '2026-06-15', NULL, 1781526000000, NULL, 1781654400000, 1781740800000, NULL, NULL);
INSERT INTO public.freshness_readings VALUES ('legacy', '["read","UTC"]', 1781526000000, NULL, 1781526000000, 1781524800000, 1781526135000, 1781492400000, NULL, NULL, 1781526000000, NULL, 1781496000000, 1781497800000, NULL, NULL);
INSERT INTO public.freshness_readings VALUES ('refunds', '["read","UTC"]', 1781526000000, NULL, 1781526000000, 1781525400000, 1781526135000, 1781525340000, NULL, NULL, 1781526000000, NULL, 1781528940000, 1781530740000, NULL, NULL);
INSERT INTO public.freshness_readings VALUES ('tokyo', '["read","UTC"]', 1781526000000, NULL, 1781526000000, 1781524800000, 1781526135000, NULL, NULL, NULL, NULL, 1781532000000, NULL, NULL, 'future-timestamp', 'The newest record was dated in the future when it was read. Set this source''s time zone, or leave placeholder rows out with a filter.');
INSERT INTO public.freshness_readings VALUES ('orders', '["log","UTC","postgres",["freshness_log"],"orders"]', 1781526000000, NULL, 1781526000000, 1781524800000, 1781526135000, 1781518500000, NULL, 1781524800000, 1781526000000, NULL, 1781525700000, 1781529300000, NULL, NULL);
INSERT INTO public.freshness_revision VALUES (4);
INSERT INTO public.freshness_schema VALUES (1);
INSERT INTO public.freshness_watches VALUES ('legacy', 1, '{"turn":1781524800000,"unknownSinceMs":null,"incident":{"sinceMs":1781496000000,"openedAtMs":1781524800000,"endedAtMs":null,"status":"stale","reason":null,"told":"critical","outageToldAtMs":null,"dashboards":[],"relapses":0,"limitMs":3600000,"troubleSinceMs":1781496000000,"freshSinceMs":null}}');
INSERT INTO public.freshness_watches VALUES ('refunds', 3, '{"turn":1781525400000,"unknownSinceMs":null,"incident":{"sinceMs":1781525100000,"openedAtMs":1781525160000,"endedAtMs":1781525400000,"status":"warning","reason":null,"told":"warning","outageToldAtMs":null,"dashboards":[],"relapses":0,"limitMs":3600000,"troubleSinceMs":1781525100000,"freshSinceMs":1781525400000}}');
INSERT INTO public.freshness_watches VALUES ('orders', 4, '{"turn":1781525760000,"unknownSinceMs":null,"incident":{"sinceMs":1781525700000,"openedAtMs":1781525760000,"endedAtMs":null,"status":"warning","reason":null,"told":"warning","outageToldAtMs":null,"dashboards":[],"relapses":0,"limitMs":7200000,"troubleSinceMs":1781525700000,"freshSinceMs":null}}');
ALTER TABLE ONLY public.freshness_history
    ADD CONSTRAINT freshness_history_pkey PRIMARY KEY (source, from_ms);
ALTER TABLE ONLY public.freshness_incidents
    ADD CONSTRAINT freshness_incidents_pkey PRIMARY KEY (source, since_ms);
ALTER TABLE ONLY public.freshness_log
    ADD CONSTRAINT freshness_log_pkey PRIMARY KEY (table_name);
ALTER TABLE ONLY public.freshness_outbox
    ADD CONSTRAINT freshness_outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.freshness_readings
    ADD CONSTRAINT freshness_readings_pkey PRIMARY KEY (source);
ALTER TABLE ONLY public.freshness_schema
    ADD CONSTRAINT freshness_schema_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.freshness_watches
    ADD CONSTRAINT freshness_watches_pkey PRIMARY KEY (source);
