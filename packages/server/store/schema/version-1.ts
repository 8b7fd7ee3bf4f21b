import { fingerprint } from "../../fingerprint.js";

// Release 0.1.0 had no names, tenants or notices, and kept one set of rows for each id.

const json = (column: string): string => `coalesce(CAST(${column} AS TEXT), 'null')`;

const READING = `'{"asOfMs":' || ${json("as_of_ms")}
  || ',"asOfDay":' || coalesce('"' || as_of_day || '"', 'null')
  || ',"lastLoadedAtMs":' || ${json("last_loaded_at_ms")}
  || ',"measuredAtMs":' || ${json("measured_at_ms")}
  || ',"futureMs":' || ${json("future_ms")}
  || ',"groups":null,"revision":null,"problem":null,"problemsBefore":0,"notice":null,"lineage":null'
  || ',"turn":' || turn || ',"checkedAtMs":' || checked_at_ms || ',"askedAtMs":' || checked_at_ms
  || ',"costMs":0,"restMs":0}'`;

const KEY = "'1:' || source AS source_key, '' AS tenant";
const NO_TEXT = "CAST(NULL AS TEXT)";

/** Its tables, with views that give them the columns of version 2. */
export const VERSION_1 = {
  tables: ["readings", "history", "incidents", "revision", "watches", "outbox"],
  revision: "freshness_revision",
  oldStates: "'1:' || source, watch FROM freshness_watches",
  letters: "id, letter FROM freshness_outbox",
  views: {
    definitions: `SELECT ${KEY}, source, '' AS name, 'app' AS kind, ${NO_TEXT} AS definition,
      ${NO_TEXT} AS place, ${NO_TEXT} AS site, 0 AS retention_ms,
      max(at_ms) AS renewed_at_ms, max(at_ms) AS passed_at_ms FROM (
        SELECT source, coalesce(checked_at_ms, 0) AS at_ms FROM freshness_readings_old
        UNION SELECT source, 0 FROM freshness_history_old
        UNION SELECT source, opened_at_ms FROM freshness_incidents_old
        UNION SELECT source, 0 FROM freshness_watches_old) AS used GROUP BY source`,
    readings: `SELECT ${KEY}, ${READING} AS reading, 0 AS is_fresh, ${NO_TEXT} AS upstream, *
      FROM freshness_readings_old`,
    history: `SELECT ${KEY}, CASE WHEN reason IS NULL THEN checked_at_ms END AS measured_at_ms,
      ${NO_TEXT} AS upstream, * FROM freshness_history_old`,
    incidents: `SELECT ${KEY}, ${NO_TEXT} AS details, * FROM freshness_incidents_old`,
    alert_states: `SELECT ${KEY}, CAST(NULL AS BIGINT) AS quiet_since_ms, watch AS state
      FROM freshness_watches_old`,
    deliveries:
      "SELECT 0 AS waited_ms, 0 AS counted_at_ms, 0 AS is_replaced, * FROM freshness_outbox_old",
  },
};

interface Watch {
  turn: number;
  unknownSinceMs: number | null;
  incident: {
    sinceMs: number;
    openedAtMs: number;
    endedAtMs: number | null;
    status: string;
    reason: string | null;
    dashboards: string[];
    told: string | null;
    freshSinceMs: number | null;
  } | null;
}

function incidentOf(id: string, old: NonNullable<Watch["incident"]>): object {
  const { sinceMs, openedAtMs, endedAtMs, status, reason, dashboards, told, freshSinceMs } = old;
  return {
    id: fingerprint([id, sinceMs, openedAtMs]),
    sinceMs,
    openedAtMs,
    endedAtMs,
    status,
    reason,
    severity: told ?? "warning",
    dashboards,
    dashboard: null,
    upstream: null,
    cover: null,
    holdMs: 0,
    recovery: freshSinceMs === null ? null : { sinceMs: freshSinceMs, outcome: "fresh" },
    // It did not note which of the owner's notifiers it had told.
    heard: told ? { "*": { severity: told, atMs: openedAtMs } } : {},
  };
}

/** A monitor's state, which version 2 left as it was until it changed. */
export function upgradeState(id: string, text: string): string {
  const { turn, unknownSinceMs, incident } = JSON.parse(text) as Watch;
  return JSON.stringify({
    source: { id, label: id, owner: null },
    tenant: null,
    turn,
    unconfirmedSinceMs: unknownSinceMs,
    incident: incident && incidentOf(id, incident),
    sent: [],
  });
}

export interface Letter {
  alert: { incidents: { source: { id: string }; tenant?: string | null }[] };
  to: string;
  recipients: string[];
  /** Since version 2. */
  sourceKeys?: string[];
}

/** The key of the route to `onError`, then and now. */
const LOG_KEYS = { old: "85e79e12c6cc", now: "b486010ac5e7" };

/** A waiting alert, with the fields that a notifier can now count on. */
export function upgradeLetter({ alert, to, recipients }: Letter): Letter {
  const added = { tenant: null, affects: [], fix: null, runbook: null, url: null };
  const incidents = alert.incidents.map((incident) => ({ ...incident, ...added }));
  const keyOf = (key: string): string => (key === LOG_KEYS.old ? LOG_KEYS.now : key);
  return {
    alert: Object.assign(alert, { incidents, incidentCount: incidents.length }),
    to: keyOf(to),
    recipients: recipients.map(keyOf),
    sourceKeys: incidents.map(({ source }) => `1:${source.id}`),
  };
}
