import { randomUUID } from "node:crypto";
import { MINUTE_MS } from "../../core/shared.js";
import type { Alert, AlertIncident } from "../alert.js";
import { unreadSource } from "../incidents/verdict.js";
import { attempt } from "./attempt.js";
import type { Route } from "./routes.js";

export interface TestResult {
  /** Its place in the options, such as `owners.data-eng.0`. */
  notifier: string;
  /** Null where it took the alert. */
  error: string | null;
}

function testAlert({ path, owner }: Route, url: string | null, nowMs: number): Alert {
  const title = "A test alert from freshness-kit";
  const sentences = `${title}. It was sent to ${path}, and nothing is wrong.`;
  const at = new Date(nowMs).toISOString();
  const source = unreadSource({ id: "freshness-kit-test", label: "Test", owner });
  const incident: AlertIncident = {
    source,
    tenant: null,
    since: at,
    durationMs: null,
    text: sentences,
    url,
    severity: "warning",
    previousSeverity: null,
    dashboards: [],
    affects: [],
    fix: null,
    runbook: null,
  };
  return {
    id: randomUUID().replaceAll("-", ""),
    kind: "test",
    at,
    title,
    owner,
    source,
    text: url ? `${sentences}\nStatus: ${url}` : sentences,
    url,
    dashboards: [],
    tenants: [],
    incidents: [incident],
    incidentCount: 1,
  };
}

export function sendTestAlerts(
  notifiers: readonly Route[],
  statusUrl: string | null,
  nowMs: number,
): Promise<TestResult[]> {
  return Promise.all(
    notifiers.map(async (route) => {
      const alert = testAlert(route, statusUrl, nowMs);
      const failure = await attempt((context) => route.notifier(alert, context), {
        validForMs: 5 * MINUTE_MS,
      });
      return { notifier: route.path, error: failure?.cause ?? null };
    }),
  );
}
