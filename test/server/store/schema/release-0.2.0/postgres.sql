-- Written by freshness-kit 0.2.0 into PostgreSQL 15, from 12:00 to 12:30 UTC on 15 June 2026. Never change this file.
-- No name, in a database that identifies itself as "production": orders is stale and told, and lost its `where` at 12:06,
--   when legacy was removed. charges is stale for acme. refunds and the function sync are fresh. Two notices.
-- No name, in "staging": orders is stale, charges has no rows for globex, and both alerts wait. One notice.
-- "shop": the functions orders, and syncs for acme, are stale, and their alert waits. One notice.
-- checkFreshness: one check of events.

CREATE TABLE public.freshness_alert_revision (
    revision bigint NOT NULL
);
CREATE TABLE public.freshness_alert_states (
    source_key text NOT NULL,
    tenant text NOT NULL,
    name text,
    revision bigint NOT NULL,
    quiet_since_ms bigint,
    state text NOT NULL
);
CREATE TABLE public.freshness_definitions (
    source_key text NOT NULL,
    name text NOT NULL,
    source text NOT NULL,
    kind text NOT NULL,
    definition text,
    place text,
    site text,
    since_ms bigint NOT NULL,
    renewed_at_ms bigint NOT NULL,
    resumed_at_ms bigint,
    retention_ms bigint,
    retention_at_ms bigint,
    passes bigint,
    passed_at_ms bigint,
    pass_gap_ms bigint,
    awaited_until_ms bigint
);
CREATE TABLE public.freshness_deliveries (
    id text NOT NULL,
    name text,
    revision bigint NOT NULL,
    place integer NOT NULL,
    attempts integer NOT NULL,
    due_ms bigint NOT NULL,
    waited_ms bigint NOT NULL,
    counted_at_ms bigint NOT NULL,
    is_replaced integer NOT NULL,
    content text NOT NULL
);
CREATE TABLE public.freshness_history (
    source_key text NOT NULL,
    tenant text NOT NULL,
    from_ms bigint NOT NULL,
    until_ms bigint NOT NULL,
    checked_at_ms bigint NOT NULL,
    measured_at_ms bigint,
    as_of_ms bigint,
    last_loaded_at_ms bigint,
    warn_at_ms bigint,
    stale_at_ms bigint,
    reason text,
    upstream text
);
CREATE TABLE public.freshness_incidents (
    source_key text NOT NULL,
    tenant text NOT NULL,
    since_ms bigint NOT NULL,
    opened_at_ms bigint NOT NULL,
    ended_at_ms bigint,
    status text NOT NULL,
    reason text,
    details text
);
CREATE TABLE public.freshness_notices (
    source_key text NOT NULL,
    tenant text NOT NULL,
    source text NOT NULL,
    stamp bigint NOT NULL,
    set_at_ms bigint NOT NULL,
    until_ms bigint,
    is_muting integer NOT NULL,
    ends_with_incident integer NOT NULL,
    notice text NOT NULL
);
CREATE TABLE public.freshness_readings (
    source_key text NOT NULL,
    tenant text NOT NULL,
    turn bigint NOT NULL,
    claimed_until_ms bigint,
    definition text,
    proof text,
    reading text,
    is_fresh integer,
    from_ms bigint,
    until_ms bigint,
    checked_at_ms bigint,
    measured_at_ms bigint,
    as_of_ms bigint,
    last_loaded_at_ms bigint,
    warn_at_ms bigint,
    stale_at_ms bigint,
    reason text,
    upstream text
);
CREATE TABLE public.freshness_schema (
    version integer NOT NULL
);
INSERT INTO public.freshness_alert_revision VALUES (6);
INSERT INTO public.freshness_alert_states VALUES ('1k49k7b1b7yyof', 'acme', '', 1, NULL, '{"key":"1k49k7b1b7yyof","tenant":"acme","source":{"id":"charges","label":"charges","owner":null},"turn":1781524800000,"doubtSinceMs":null,"incident":{"id":"19e9976405bd58b07dfad785","sinceMs":1781514000000,"openedAtMs":1781524800000,"endedAtMs":null,"status":"stale","severity":"critical","reason":null,"dashboards":[],"dashboard":null,"upstream":null,"cover":null,"holdMs":0,"recovery":null,"heard":{"b11a91aa7c5c":{"severity":"critical","atMs":1781524800000}}},"sent":[{"kind":"opened","to":"b11a91aa7c5c","atMs":1781524800000}]}');
INSERT INTO public.freshness_alert_states VALUES ('1jser020i1y0x5', '', '', 2, NULL, '{"key":"1jser020i1y0x5","tenant":null,"source":{"id":"orders","label":"orders","owner":null},"turn":1781524800000,"doubtSinceMs":null,"incident":{"id":"9ed70dd7c3be438f32a94fba","sinceMs":1781499600000,"openedAtMs":1781524800000,"endedAtMs":null,"status":"stale","severity":"critical","reason":null,"dashboards":[],"dashboard":null,"upstream":null,"cover":null,"holdMs":0,"recovery":null,"heard":{"b11a91aa7c5c":{"severity":"critical","atMs":1781524800000}}},"sent":[{"kind":"opened","to":"b11a91aa7c5c","atMs":1781524800000}]}');
INSERT INTO public.freshness_alert_states VALUES ('1r7thzo0xze0i7', '', 'shop', 3, NULL, '{"key":"1r7thzo0xze0i7","tenant":null,"source":{"id":"orders","label":"orders","owner":null},"turn":1781524800000,"doubtSinceMs":null,"incident":{"id":"b4b6dc97622c1c5f6607a92f","sinceMs":1781506800000,"openedAtMs":1781524800000,"endedAtMs":null,"status":"stale","severity":"critical","reason":null,"dashboards":[],"dashboard":null,"upstream":null,"cover":null,"holdMs":0,"recovery":null,"heard":{"b11a91aa7c5c":{"severity":"critical","atMs":1781524800000}}},"sent":[{"kind":"opened","to":"b11a91aa7c5c","atMs":1781524800000}]}');
INSERT INTO public.freshness_alert_states VALUES ('0qiiach1e8t7cc', 'acme', 'shop', 3, NULL, '{"key":"0qiiach1e8t7cc","tenant":"acme","source":{"id":"syncs","label":"syncs","owner":null},"turn":1781524800000,"doubtSinceMs":null,"incident":{"id":"d14aa575537a80ee0ec2c353","sinceMs":1781514000000,"openedAtMs":1781524800000,"endedAtMs":null,"status":"stale","severity":"critical","reason":null,"dashboards":[],"dashboard":null,"upstream":null,"cover":null,"holdMs":0,"recovery":null,"heard":{"b11a91aa7c5c":{"severity":"critical","atMs":1781524800000}}},"sent":[{"kind":"opened","to":"b11a91aa7c5c","atMs":1781524800000}]}');
INSERT INTO public.freshness_alert_states VALUES ('0da9yt30kc3a75', 'globex', '', 4, NULL, '{"key":"0da9yt30kc3a75","tenant":"globex","source":{"id":"charges","label":"charges","owner":null},"turn":1781525100000,"doubtSinceMs":1781524800000,"incident":{"id":"9a5946611d402a77b9af0d8f","sinceMs":1781524800000,"openedAtMs":1781525100000,"endedAtMs":null,"status":"unknown","severity":"warning","reason":"no-rows","dashboards":[],"dashboard":null,"upstream":null,"cover":null,"holdMs":0,"recovery":null,"heard":{"b11a91aa7c5c":{"severity":"warning","atMs":1781525100000}}},"sent":[{"kind":"opened","to":"b11a91aa7c5c","atMs":1781525100000}]}');
INSERT INTO public.freshness_alert_states VALUES ('1f5tu5l0zw481c', '', '', 6, 1781525760000, '{"key":"1f5tu5l0zw481c","tenant":null,"source":{"id":"orders","label":"orders","owner":null},"turn":1781524800000,"doubtSinceMs":null,"incident":null,"sent":[{"kind":"opened","to":"b11a91aa7c5c","atMs":1781524800000}]}');
INSERT INTO public.freshness_alert_states VALUES ('0wmsh4u0a34zrz', '', '', 6, 1781525760000, '{"key":"0wmsh4u0a34zrz","tenant":null,"source":{"id":"legacy","label":"legacy","owner":null},"turn":1781524800000,"doubtSinceMs":null,"incident":{"id":"13c47dc9855604580610a290","sinceMs":1781499600000,"openedAtMs":1781524800000,"endedAtMs":1781525760000,"status":"stale","severity":"critical","reason":null,"dashboards":[],"dashboard":null,"upstream":null,"cover":null,"holdMs":0,"recovery":{"sinceMs":1781525760000,"outcome":"removed"},"heard":{"b11a91aa7c5c":{"severity":"critical","atMs":1781525760000}}},"sent":[{"kind":"resolved","to":"b11a91aa7c5c","atMs":1781525760000}]}');
INSERT INTO public.freshness_alert_states VALUES ('1jolrj61pxpesz', '', '', 6, NULL, '{"key":"1jolrj61pxpesz","tenant":null,"source":{"id":"orders","label":"orders","owner":null},"turn":1781525160000,"doubtSinceMs":null,"incident":{"id":"988753bb717c2e231317f512","sinceMs":1781514000000,"openedAtMs":1781525160000,"endedAtMs":null,"status":"stale","severity":"critical","reason":null,"dashboards":[],"dashboard":null,"upstream":null,"cover":null,"holdMs":0,"recovery":null,"heard":{"b11a91aa7c5c":{"severity":"critical","atMs":1781525160000}}},"sent":[{"kind":"opened","to":"b11a91aa7c5c","atMs":1781525160000},{"kind":"opened","to":"b11a91aa7c5c","atMs":1781524800000}]}');
INSERT INTO public.freshness_definitions VALUES ('0wmsh4u0a34zrz', '', 'legacy', 'app', '0cy9bmv1bzfxod', '13sble018ssxkm', NULL, 1781524800000, 1781525100000, NULL, 7776000000, 1781525100000, 6, 1781525100000, 60000, 1781525280000);
INSERT INTO public.freshness_definitions VALUES ('1k49k7b1b7yyof', '', 'charges', 'app', '0oar3mg0eep9md', '13sble018ssxkm', NULL, 1781524800000, 1781526600000, NULL, 7776000000, 1781526600000, 31, 1781526600000, 60000, 1781526780000);
INSERT INTO public.freshness_definitions VALUES ('0ylsiyu1ecegk5', '', 'sync', 'app', '0zkciyv0so1sed', '', NULL, 1781524800000, 1781526600000, NULL, 7776000000, 1781526600000, 31, 1781526600000, 60000, 1781526780000);
INSERT INTO public.freshness_definitions VALUES ('1f5tu5l0zw481c', '', 'orders', 'app', '0bfu3vv1n40yd1', '13sble018ssxkm', NULL, 1781524800000, 1781525100000, NULL, 7776000000, 1781525100000, 6, 1781525100000, 60000, 1781525280000);
INSERT INTO public.freshness_definitions VALUES ('19hkqmi1i2ymif', '', 'refunds', 'app', '0e6vzb10war066', '13sble018ssxkm', NULL, 1781524800000, 1781526600000, NULL, 7776000000, 1781526600000, 31, 1781526600000, 60000, 1781526780000);
INSERT INTO public.freshness_definitions VALUES ('1jolrj61pxpesz', '', 'orders', 'app', '1sorq550bv4ro9', '13sble018ssxkm', NULL, 1781525160000, 1781526600000, NULL, 7776000000, 1781526600000, 25, 1781526600000, 60000, 1781526780000);
INSERT INTO public.freshness_definitions VALUES ('0da9yt30kc3a75', '', 'charges', 'app', '0oar3mg0eep9md', '05ep0do1hw4zi5', NULL, 1781524800000, 1781526600000, NULL, 7776000000, 1781526600000, 31, 1781526600000, 60000, 1781526780000);
INSERT INTO public.freshness_definitions VALUES ('1jser020i1y0x5', '', 'orders', 'app', '1sorq550bv4ro9', '05ep0do1hw4zi5', NULL, 1781524800000, 1781526600000, NULL, 7776000000, 1781526600000, 31, 1781526600000, 60000, 1781526780000);
INSERT INTO public.freshness_definitions VALUES ('0qiiach1e8t7cc', 'shop', 'syncs', 'app', '00vv83o18z8kjs', NULL, NULL, 1781524800000, 1781526600000, NULL, 7776000000, 1781526600000, 31, 1781526600000, 60000, 1781526780000);
INSERT INTO public.freshness_definitions VALUES ('1r7thzo0xze0i7', 'shop', 'orders', 'app', '0zkciyv0so1sed', NULL, NULL, 1781524800000, 1781526600000, NULL, 7776000000, 1781526600000, 31, 1781526600000, 60000, 1781526780000);
INSERT INTO public.freshness_definitions VALUES ('1ssg6040qiih4k', '', 'events', 'one-shot', '0gqkfst1gaq9al', '13sble018ssxkm', NULL, 1781526600000, 1781526600000, NULL, NULL, 1781526600000, NULL, NULL, NULL, NULL);
INSERT INTO public.freshness_deliveries VALUES ('ab4cb0fbe529515406f724209c994b50:b11a91aa7c5c', 'shop', 3, 0, 11, 1781526840000, 0, 1781524800000, 0, '{"alert":{"id":"ab4cb0fbe529515406f724209c994b50","kind":"opened","at":"2026-06-15T12:00:00.000Z","title":"2 sources are stale","text":"2 sources are stale. Owner: none. Dashboards affected: none.\n- orders is stale. Its newest record is 7 hours old, and its limit is 2 hours.\n- syncs for tenant \"acme\" is stale. Its newest record is 5 hours old, and its limit is 2 hours.","owner":null,"source":{"id":"orders","label":"orders","owner":null,"status":"stale","asOf":"2026-06-15T05:00:00.000Z","asOfDay":null,"lastLoadedAt":null,"measuredAt":"2026-06-15T12:00:00.000Z","dueAt":null,"warnAt":"2026-06-15T07:00:00.000Z","staleAt":"2026-06-15T08:00:00.000Z","hasSla":true,"problem":null,"revision":"1e2ok6g12f25e6"},"dashboards":[],"incidents":[{"source":{"id":"orders","label":"orders","owner":null,"status":"stale","asOf":"2026-06-15T05:00:00.000Z","asOfDay":null,"lastLoadedAt":null,"measuredAt":"2026-06-15T12:00:00.000Z","dueAt":null,"warnAt":"2026-06-15T07:00:00.000Z","staleAt":"2026-06-15T08:00:00.000Z","hasSla":true,"problem":null,"revision":"1e2ok6g12f25e6"},"tenant":null,"since":"2026-06-15T07:00:00.000Z","durationMs":null,"severity":"critical","previousSeverity":null,"dashboards":[],"affects":[],"fix":null,"runbook":null,"url":null,"text":"orders is stale. Its newest record is 7 hours old, and its limit is 2 hours."},{"source":{"id":"syncs","label":"syncs","owner":null,"status":"stale","asOf":"2026-06-15T07:00:00.000Z","asOfDay":null,"lastLoadedAt":null,"measuredAt":"2026-06-15T12:00:00.000Z","dueAt":null,"warnAt":"2026-06-15T09:00:00.000Z","staleAt":"2026-06-15T10:00:00.000Z","hasSla":true,"problem":null,"revision":"0faja921uf0f7k"},"tenant":"acme","since":"2026-06-15T09:00:00.000Z","durationMs":null,"severity":"critical","previousSeverity":null,"dashboards":[],"affects":[],"fix":null,"runbook":null,"url":null,"text":"syncs for tenant \"acme\" is stale. Its newest record is 5 hours old, and its limit is 2 hours."}],"incidentCount":2},"to":"b11a91aa7c5c","recipients":["b11a91aa7c5c"],"sourceKeys":["1r7thzo0xze0i7","0qiiach1e8t7cc"]}');
INSERT INTO public.freshness_deliveries VALUES ('6506c51aa0504b2a4c56f898b8bf7454:b11a91aa7c5c', '', 4, 0, 10, 1781526840000, 0, 1781525100000, 0, '{"alert":{"id":"6506c51aa0504b2a4c56f898b8bf7454","kind":"opened","at":"2026-06-15T12:05:00.000Z","title":"The freshness of charges for tenant \"globex\" is unknown","text":"The freshness of charges for tenant \"globex\" is unknown. This source holds no record with a time. Load the table, or check that column is filled in and that where matches rows. Its limit is 2 hours. Owner: none. Dashboards affected: none.","owner":null,"source":{"id":"charges","label":"charges","owner":null,"status":"unknown","asOf":null,"asOfDay":null,"lastLoadedAt":null,"measuredAt":null,"dueAt":null,"warnAt":null,"staleAt":null,"hasSla":true,"problem":{"reason":"no-rows","meaning":"This source holds no record with a time."},"revision":"08qjxm410ztdfi"},"dashboards":[],"incidents":[{"source":{"id":"charges","label":"charges","owner":null,"status":"unknown","asOf":null,"asOfDay":null,"lastLoadedAt":null,"measuredAt":null,"dueAt":null,"warnAt":null,"staleAt":null,"hasSla":true,"problem":{"reason":"no-rows","meaning":"This source holds no record with a time."},"revision":"08qjxm410ztdfi"},"tenant":"globex","since":"2026-06-15T12:00:00.000Z","durationMs":null,"severity":"warning","previousSeverity":null,"dashboards":[],"affects":[],"fix":"Load the table, or check that column is filled in and that where matches rows.","runbook":null,"url":null,"text":"The freshness of charges for tenant \"globex\" is unknown. This source holds no record with a time. Load the table, or check that column is filled in and that where matches rows. Its limit is 2 hours."}],"incidentCount":1},"to":"b11a91aa7c5c","recipients":["b11a91aa7c5c"],"sourceKeys":["0da9yt30kc3a75"]}');
INSERT INTO public.freshness_deliveries VALUES ('2a639fc538233e8479056366305359bd:b11a91aa7c5c', '', 2, 0, 11, 1781526840000, 0, 1781524800000, 0, '{"alert":{"id":"2a639fc538233e8479056366305359bd","kind":"opened","at":"2026-06-15T12:00:00.000Z","title":"orders is stale","text":"orders is stale. Its newest record is 9 hours old, and its limit is 2 hours. Owner: none. Dashboards affected: none.","owner":null,"source":{"id":"orders","label":"orders","owner":null,"status":"stale","asOf":"2026-06-15T03:00:00.000Z","asOfDay":null,"lastLoadedAt":null,"measuredAt":"2026-06-15T12:00:00.000Z","dueAt":null,"warnAt":"2026-06-15T05:00:00.000Z","staleAt":"2026-06-15T06:00:00.000Z","hasSla":true,"problem":null,"revision":"0na7of21bvddi5"},"dashboards":[],"incidents":[{"source":{"id":"orders","label":"orders","owner":null,"status":"stale","asOf":"2026-06-15T03:00:00.000Z","asOfDay":null,"lastLoadedAt":null,"measuredAt":"2026-06-15T12:00:00.000Z","dueAt":null,"warnAt":"2026-06-15T05:00:00.000Z","staleAt":"2026-06-15T06:00:00.000Z","hasSla":true,"problem":null,"revision":"0na7of21bvddi5"},"tenant":null,"since":"2026-06-15T05:00:00.000Z","durationMs":null,"severity":"critical","previousSeverity":null,"dashboards":[],"affects":[],"fix":null,"runbook":null,"url":null,"text":"orders is stale. Its newest record is 9 hours old, and its limit is 2 hours."}],"incidentCount":1},"to":"b11a91aa7c5c","recipients":["b11a91aa7c5c"],"sourceKeys":["1jser020i1y0x5"]}');
INSERT INTO public.freshness_history VALUES ('1k49k7b1b7yyof', 'acme', 1781524800000, 1781526735000, 1781526600000, 1781526600000, 1781506800000, NULL, 1781514000000, 1781517600000, NULL, NULL);
INSERT INTO public.freshness_history VALUES ('1k49k7b1b7yyof', 'globex', 1781524800000, 1781526735000, 1781526600000, 1781526600000, 1781524800000, NULL, 1781532000000, 1781535600000, NULL, NULL);
INSERT INTO public.freshness_history VALUES ('0ylsiyu1ecegk5', '', 1781524800000, 1781526735000, 1781526600000, 1781526600000, 1781524800000, NULL, 1781611200000, 1781654400000, NULL, NULL);
INSERT INTO public.freshness_history VALUES ('19hkqmi1i2ymif', '', 1781524800000, 1781526735000, 1781526600000, 1781526600000, 1781524800000, NULL, 1781611200000, 1781654400000, NULL, NULL);
INSERT INTO public.freshness_history VALUES ('1jolrj61pxpesz', '', 1781525160000, 1781526735000, 1781526600000, 1781526600000, 1781506800000, NULL, 1781514000000, 1781517600000, NULL, NULL);
INSERT INTO public.freshness_history VALUES ('0da9yt30kc3a75', 'acme', 1781524800000, 1781526735000, 1781526600000, 1781526600000, 1781524800000, NULL, 1781532000000, 1781535600000, NULL, NULL);
INSERT INTO public.freshness_history VALUES ('0da9yt30kc3a75', 'globex', 1781524800000, 1781526735000, 1781526600000, NULL, NULL, NULL, NULL, NULL, 'no-rows', NULL);
INSERT INTO public.freshness_history VALUES ('1jser020i1y0x5', '', 1781524800000, 1781526735000, 1781526600000, 1781526600000, 1781492400000, NULL, 1781499600000, 1781503200000, NULL, NULL);
INSERT INTO public.freshness_history VALUES ('0qiiach1e8t7cc', 'acme', 1781524800000, 1781526735000, 1781526600000, 1781526600000, 1781506800000, NULL, 1781514000000, 1781517600000, NULL, NULL);
INSERT INTO public.freshness_history VALUES ('0qiiach1e8t7cc', 'globex', 1781524800000, 1781526735000, 1781526600000, 1781526600000, 1781524800000, NULL, 1781532000000, 1781535600000, NULL, NULL);
INSERT INTO public.freshness_history VALUES ('1r7thzo0xze0i7', '', 1781524800000, 1781526735000, 1781526600000, 1781526600000, 1781499600000, NULL, 1781506800000, 1781510400000, NULL, NULL);
INSERT INTO public.freshness_history VALUES ('1ssg6040qiih4k', '', 1781526600000, 1781526735000, 1781526600000, 1781526600000, 1781524800000, NULL, 1781528400000, NULL, NULL, NULL);
INSERT INTO public.freshness_history VALUES ('0wmsh4u0a34zrz', '', 1781524800000, 1781525235000, 1781525100000, 1781525100000, 1781492400000, NULL, 1781499600000, 1781503200000, NULL, NULL);
INSERT INTO public.freshness_history VALUES ('1f5tu5l0zw481c', '', 1781524800000, 1781525235000, 1781525100000, 1781525100000, 1781506800000, NULL, 1781514000000, 1781517600000, NULL, NULL);
INSERT INTO public.freshness_incidents VALUES ('1k49k7b1b7yyof', 'acme', 1781514000000, 1781524800000, NULL, 'stale', NULL, '{"dashboard":null,"upstream":null,"isRemoved":false}');
INSERT INTO public.freshness_incidents VALUES ('1jser020i1y0x5', '', 1781499600000, 1781524800000, NULL, 'stale', NULL, '{"dashboard":null,"upstream":null,"isRemoved":false}');
INSERT INTO public.freshness_incidents VALUES ('1r7thzo0xze0i7', '', 1781506800000, 1781524800000, NULL, 'stale', NULL, '{"dashboard":null,"upstream":null,"isRemoved":false}');
INSERT INTO public.freshness_incidents VALUES ('0qiiach1e8t7cc', 'acme', 1781514000000, 1781524800000, NULL, 'stale', NULL, '{"dashboard":null,"upstream":null,"isRemoved":false}');
INSERT INTO public.freshness_incidents VALUES ('0da9yt30kc3a75', 'globex', 1781524800000, 1781525100000, NULL, 'unknown', 'no-rows', '{"dashboard":null,"upstream":null,"isRemoved":false}');
INSERT INTO public.freshness_incidents VALUES ('0wmsh4u0a34zrz', '', 1781499600000, 1781524800000, 1781525760000, 'stale', NULL, '{"dashboard":null,"upstream":null,"isRemoved":true,"freshSinceMs":1781525760000}');
INSERT INTO public.freshness_incidents VALUES ('1jolrj61pxpesz', '', 1781514000000, 1781524800000, NULL, 'stale', NULL, '{"dashboard":null,"upstream":null,"isRemoved":false}');
INSERT INTO public.freshness_notices VALUES ('1jolrj61pxpesz', '', 'orders', 407865530, 1781526600000, NULL, 0, 1, '{"text":"Production''s notice.","url":null,"from":null,"until":null}');
INSERT INTO public.freshness_notices VALUES ('1k49k7b1b7yyof', 'acme', 'charges', 692634861, 1781526600000, NULL, 0, 1, '{"text":"Reconnect your account.","url":null,"from":null,"until":null}');
INSERT INTO public.freshness_notices VALUES ('1jser020i1y0x5', '', 'orders', 343904330, 1781526600000, NULL, 0, 1, '{"text":"Staging''s notice.","url":null,"from":null,"until":null}');
INSERT INTO public.freshness_notices VALUES ('0qiiach1e8t7cc', 'acme', 'syncs', 71496818, 1781526600000, NULL, 0, 1, '{"text":"Shop''s notice.","url":null,"from":null,"until":null}');
INSERT INTO public.freshness_readings VALUES ('0da9yt30kc3a75', 'acme', 1781526600000, NULL, '0oar3mg0eep9md', '1iypngq14aruvz', '{"problemsBefore":0,"notice":null,"lineage":null,"turn":1781526600000,"checkedAtMs":1781526600000,"askedAtMs":1781526600000,"wholeAtMs":1781526600000,"costMs":0.15182000000004336,"restMs":17,"billing":null,"problem":null,"asOfMs":1781524800000,"asOfDay":null,"lastLoadedAtMs":null,"measuredAtMs":1781526600000,"futureMs":null,"groups":null,"revision":"0iu6o4y1o7t5yp"}', 1, 1781524800000, 1781526735000, 1781526600000, 1781526600000, 1781524800000, NULL, 1781532000000, 1781535600000, NULL, NULL);
INSERT INTO public.freshness_readings VALUES ('0da9yt30kc3a75', 'globex', 1781526600000, NULL, '0oar3mg0eep9md', '1iypngq14aruvz', '{"problemsBefore":30,"notice":null,"lineage":null,"turn":1781526600000,"checkedAtMs":1781526600000,"askedAtMs":1781526600000,"wholeAtMs":1781526600000,"costMs":0.15182000000004336,"restMs":34,"billing":null,"problem":{"reason":"no-rows","meaning":"This source holds no record with a time.","fix":"Load the table, or check that column is filled in and that where matches rows."},"asOfMs":null,"asOfDay":null,"lastLoadedAtMs":null,"measuredAtMs":null,"futureMs":null,"groups":null,"revision":"08qjxm410ztdfi"}', 0, 1781524800000, 1781526735000, 1781526600000, NULL, NULL, NULL, NULL, NULL, 'no-rows', NULL);
INSERT INTO public.freshness_readings VALUES ('19hkqmi1i2ymif', '', 1781526600000, NULL, '0e6vzb10war066', '19aolkr118a8ul', '{"problemsBefore":0,"notice":null,"lineage":null,"turn":1781526600000,"checkedAtMs":1781526600000,"askedAtMs":1781526600000,"wholeAtMs":1781526600000,"costMs":0.18443999999999505,"restMs":21,"billing":null,"problem":null,"asOfMs":1781524800000,"asOfDay":null,"lastLoadedAtMs":null,"measuredAtMs":1781526600000,"futureMs":null,"groups":null,"revision":"0iu6o4y1o7t5yp"}', 1, 1781524800000, 1781526735000, 1781526600000, 1781526600000, 1781524800000, NULL, 1781611200000, 1781654400000, NULL, NULL);
INSERT INTO public.freshness_readings VALUES ('0qiiach1e8t7cc', 'acme', 1781526600000, NULL, '00vv83o18z8kjs', '0ktpqoq1k60o21', '{"problemsBefore":0,"notice":null,"lineage":null,"turn":1781526600000,"checkedAtMs":1781526600000,"askedAtMs":1781526600000,"wholeAtMs":1781526600000,"costMs":0.012889999999970314,"restMs":2,"billing":null,"problem":null,"asOfMs":1781506800000,"asOfDay":null,"lastLoadedAtMs":null,"measuredAtMs":1781526600000,"futureMs":null,"groups":null,"revision":"0faja921uf0f7k"}', 0, 1781524800000, 1781526735000, 1781526600000, 1781526600000, 1781506800000, NULL, 1781514000000, 1781517600000, NULL, NULL);
INSERT INTO public.freshness_readings VALUES ('0wmsh4u0a34zrz', '', 1781525100000, NULL, '0cy9bmv1bzfxod', '0f9qjxh0we6zy2', '{"problemsBefore":0,"notice":null,"lineage":null,"turn":1781525100000,"checkedAtMs":1781525100000,"askedAtMs":1781525100000,"wholeAtMs":1781525100000,"costMs":0.17828000000008615,"restMs":20,"billing":null,"problem":null,"asOfMs":1781492400000,"asOfDay":null,"lastLoadedAtMs":null,"measuredAtMs":1781525100000,"futureMs":null,"groups":null,"revision":"0na7of21bvddi5"}', 0, 1781524800000, 1781525235000, 1781525100000, 1781525100000, 1781492400000, NULL, 1781499600000, 1781503200000, NULL, NULL);
INSERT INTO public.freshness_readings VALUES ('0qiiach1e8t7cc', 'globex', 1781526600000, NULL, '00vv83o18z8kjs', '0ktpqoq1k60o21', '{"problemsBefore":0,"notice":null,"lineage":null,"turn":1781526600000,"checkedAtMs":1781526600000,"askedAtMs":1781526600000,"wholeAtMs":1781526600000,"costMs":0.09193000000004758,"restMs":11,"billing":null,"problem":null,"asOfMs":1781524800000,"asOfDay":null,"lastLoadedAtMs":null,"measuredAtMs":1781526600000,"futureMs":null,"groups":null,"revision":"0iu6o4y1o7t5yp"}', 1, 1781524800000, 1781526735000, 1781526600000, 1781526600000, 1781524800000, NULL, 1781532000000, 1781535600000, NULL, NULL);
INSERT INTO public.freshness_readings VALUES ('0ylsiyu1ecegk5', '', 1781526600000, NULL, '0zkciyv0so1sed', NULL, '{"problemsBefore":0,"notice":null,"lineage":null,"turn":1781526600000,"checkedAtMs":1781526600000,"askedAtMs":1781526600000,"wholeAtMs":1781526600000,"costMs":0.0771100000001752,"restMs":9,"billing":null,"problem":null,"asOfMs":1781524800000,"asOfDay":null,"lastLoadedAtMs":null,"measuredAtMs":1781526600000,"futureMs":null,"groups":null,"revision":"0iu6o4y1o7t5yp"}', 1, 1781524800000, 1781526735000, 1781526600000, 1781526600000, 1781524800000, NULL, 1781611200000, 1781654400000, NULL, NULL);
INSERT INTO public.freshness_readings VALUES ('1r7thzo0xze0i7', '', 1781526600000, NULL, '0zkciyv0so1sed', '0j1qvtg1ctwhrm', '{"problemsBefore":0,"notice":null,"lineage":null,"turn":1781526600000,"checkedAtMs":1781526600000,"askedAtMs":1781526600000,"wholeAtMs":1781526600000,"costMs":0.009070000000065193,"restMs":1,"billing":null,"problem":null,"asOfMs":1781499600000,"asOfDay":null,"lastLoadedAtMs":null,"measuredAtMs":1781526600000,"futureMs":null,"groups":null,"revision":"1e2ok6g12f25e6"}', 0, 1781524800000, 1781526735000, 1781526600000, 1781526600000, 1781499600000, NULL, 1781506800000, 1781510400000, NULL, NULL);
INSERT INTO public.freshness_readings VALUES ('1jser020i1y0x5', '', 1781526600000, NULL, '1sorq550bv4ro9', '0yun32z1d3lc4w', '{"problemsBefore":0,"notice":null,"lineage":null,"turn":1781526600000,"checkedAtMs":1781526600000,"askedAtMs":1781526600000,"wholeAtMs":1781526600000,"costMs":0.19631000000026688,"restMs":22,"billing":null,"problem":null,"asOfMs":1781492400000,"asOfDay":null,"lastLoadedAtMs":null,"measuredAtMs":1781526600000,"futureMs":null,"groups":null,"revision":"0na7of21bvddi5"}', 0, 1781524800000, 1781526735000, 1781526600000, 1781526600000, 1781492400000, NULL, 1781499600000, 1781503200000, NULL, NULL);
INSERT INTO public.freshness_readings VALUES ('1ssg6040qiih4k', '', 1781526600001, NULL, '0gqkfst1gaq9al', '1pt9wy51gy6gym', '{"problemsBefore":0,"notice":null,"lineage":null,"turn":1781526600001,"checkedAtMs":1781526600000,"askedAtMs":1781526600000,"wholeAtMs":1781526600000,"costMs":0.25640000000021246,"restMs":0,"billing":null,"problem":null,"asOfMs":1781524800000,"asOfDay":null,"lastLoadedAtMs":null,"measuredAtMs":1781526600000,"futureMs":null,"groups":null,"revision":"0iu6o4y1o7t5yp"}', 1, 1781526600000, 1781526735000, 1781526600000, 1781526600000, 1781524800000, NULL, 1781528400000, NULL, NULL, NULL);
INSERT INTO public.freshness_readings VALUES ('1f5tu5l0zw481c', '', 1781525100000, NULL, '0bfu3vv1n40yd1', '1r2w21a0n5rddt', '{"problemsBefore":0,"notice":null,"lineage":null,"turn":1781525100000,"checkedAtMs":1781525100000,"askedAtMs":1781525100000,"wholeAtMs":1781525100000,"costMs":0.1505699999997887,"restMs":17,"billing":null,"problem":null,"asOfMs":1781506800000,"asOfDay":null,"lastLoadedAtMs":null,"measuredAtMs":1781525100000,"futureMs":null,"groups":null,"revision":"0faja921uf0f7k"}', 0, 1781524800000, 1781525235000, 1781525100000, 1781525100000, 1781506800000, NULL, 1781514000000, 1781517600000, NULL, NULL);
INSERT INTO public.freshness_readings VALUES ('1k49k7b1b7yyof', 'acme', 1781526600000, NULL, '0oar3mg0eep9md', '0qboo1q09flf18', '{"problemsBefore":0,"notice":null,"lineage":null,"turn":1781526600000,"checkedAtMs":1781526600000,"askedAtMs":1781526600000,"wholeAtMs":1781526600000,"costMs":0.16441000000008898,"restMs":19,"billing":null,"problem":null,"asOfMs":1781506800000,"asOfDay":null,"lastLoadedAtMs":null,"measuredAtMs":1781526600000,"futureMs":null,"groups":null,"revision":"0faja921uf0f7k"}', 0, 1781524800000, 1781526735000, 1781526600000, 1781526600000, 1781506800000, NULL, 1781514000000, 1781517600000, NULL, NULL);
INSERT INTO public.freshness_readings VALUES ('1k49k7b1b7yyof', 'globex', 1781526600000, NULL, '0oar3mg0eep9md', '0qboo1q09flf18', '{"problemsBefore":0,"notice":null,"lineage":null,"turn":1781526600000,"checkedAtMs":1781526600000,"askedAtMs":1781526600000,"wholeAtMs":1781526600000,"costMs":0.16441000000008898,"restMs":38,"billing":null,"problem":null,"asOfMs":1781524800000,"asOfDay":null,"lastLoadedAtMs":null,"measuredAtMs":1781526600000,"futureMs":null,"groups":null,"revision":"0iu6o4y1o7t5yp"}', 1, 1781524800000, 1781526735000, 1781526600000, 1781526600000, 1781524800000, NULL, 1781532000000, 1781535600000, NULL, NULL);
INSERT INTO public.freshness_readings VALUES ('1jolrj61pxpesz', '', 1781526600000, NULL, '1sorq550bv4ro9', '08t87kb0qpe2p9', '{"problemsBefore":0,"notice":null,"lineage":null,"turn":1781526600000,"checkedAtMs":1781526600000,"askedAtMs":1781526600000,"wholeAtMs":1781526600000,"costMs":0.24475000000029468,"restMs":27,"billing":null,"problem":null,"asOfMs":1781506800000,"asOfDay":null,"lastLoadedAtMs":null,"measuredAtMs":1781526600000,"futureMs":null,"groups":null,"revision":"0faja921uf0f7k"}', 0, 1781525160000, 1781526735000, 1781526600000, 1781526600000, 1781506800000, NULL, 1781514000000, 1781517600000, NULL, NULL);
INSERT INTO public.freshness_schema VALUES (1);
INSERT INTO public.freshness_schema VALUES (2);
ALTER TABLE ONLY public.freshness_alert_states
    ADD CONSTRAINT freshness_alert_states_pkey PRIMARY KEY (source_key, tenant);
ALTER TABLE ONLY public.freshness_definitions
    ADD CONSTRAINT freshness_definitions_pkey PRIMARY KEY (source_key);
ALTER TABLE ONLY public.freshness_deliveries
    ADD CONSTRAINT freshness_deliveries_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.freshness_history
    ADD CONSTRAINT freshness_history_pkey1 PRIMARY KEY (source_key, tenant, from_ms);
ALTER TABLE ONLY public.freshness_incidents
    ADD CONSTRAINT freshness_incidents_pkey1 PRIMARY KEY (source_key, tenant, since_ms);
ALTER TABLE ONLY public.freshness_notices
    ADD CONSTRAINT freshness_notices_pkey PRIMARY KEY (source_key, tenant);
ALTER TABLE ONLY public.freshness_readings
    ADD CONSTRAINT freshness_readings_pkey1 PRIMARY KEY (source_key, tenant);
ALTER TABLE ONLY public.freshness_schema
    ADD CONSTRAINT freshness_schema_pkey PRIMARY KEY (version);
CREATE INDEX freshness_alert_states_revision ON public.freshness_alert_states USING btree (revision);
CREATE INDEX freshness_definitions_by_source ON public.freshness_definitions USING btree (source);
CREATE INDEX freshness_history_by_time ON public.freshness_history USING btree (source_key, from_ms);
