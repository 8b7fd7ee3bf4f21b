import * as v from "valibot";
import { chunk, MINUTE_MS, toIso } from "../../core/shared.js";
import { fix } from "../../server/config/options.js";
import type { Alert, AlertIncident, BuiltInNotifier, DeliveryContext, Severity } from "../alert.js";
import { idOf, parseEndpoint, post, type EndpointOptions } from "./endpoint.js";

export interface AlertmanagerOptions extends EndpointOptions {
  /** Added to every alert, such as `{ env: "production" }`. */
  labels?: Record<string, string>;
}

const API_PATH = "/api/v2/alerts";
const INCIDENTS_PER_REQUEST = 250;
/** A `Date` header has whole seconds. */
const CLOCK_TOLERANCE_MS = 2000;

const labelsOption = v.optional(
  v.record(
    v.pipe(v.string(), v.regex(/^[a-z_]\w*$/i, fix("use letters, digits and _ in a label's name"))),
    v.string(fix("give the label's value as text")),
    fix('give an object such as { env: "production" }'),
  ),
);

/**
 * Fires one alert for each incident in an Alertmanager, renews it at every check, and resolves it.
 *
 * @example alertmanager("http://localhost:9093")
 */
export function alertmanager(options: string | URL | AlertmanagerOptions): BuiltInNotifier {
  const endpoint = parseEndpoint("alertmanager", options, { labels: labelsOption });
  const { url } = endpoint;
  url.pathname = url.pathname.replace(/(\/api\/v2(\/alerts)?)?\/?$/, API_PATH);

  /** How far Alertmanager's clock is ahead. It judges `endsAt` by its own. */
  let aheadMs = 0;

  function toPostable(incident: AlertIncident, severity: Severity, forMs: number): object {
    const { source, tenant, since, text, dashboards, runbook, url: page } = incident;
    const nowMs = Date.now() + aheadMs;
    return {
      labels: {
        ...endpoint.options.labels,
        alertname: "DataFreshness",
        source: source.id,
        ...(source.owner && { owner: source.owner }),
        ...(tenant && { tenant }),
        severity,
      },
      annotations: {
        summary: text,
        status: source.status,
        dashboards: dashboards.join(", "),
        ...(runbook && { runbook_url: runbook }),
        ...(page && { status_url: page }),
      },
      ...(page && { generatorURL: page }),
      // It refuses an end before the start.
      startsAt: toIso(Math.max(0, Math.min(Date.parse(since), nowMs - 1))),
      endsAt: toIso(nowMs + forMs),
    };
  }

  function bodyOf(incidents: AlertIncident[], validForMs: number): string {
    const alerts = incidents.flatMap((incident) => {
      const { severity, previousSeverity, durationMs } = incident;
      const current = toPostable(incident, severity, durationMs === null ? validForMs : 0);
      // Labels are an alert's identity, so a new severity is a new alert and the old one must end.
      const isReplaced = previousSeverity !== null && previousSeverity !== severity;
      return isReplaced ? [current, toPostable(incident, previousSeverity, 0)] : [current];
    });
    return JSON.stringify(alerts);
  }

  /** False if the answer's date shows that the times in the request were wrong. */
  async function postInTime(body: string, signal: AbortSignal | undefined): Promise<boolean> {
    const sentAtMs = Date.now();
    const answeredAtMs = Date.parse((await post(endpoint, body, signal)).get("date") ?? "");
    const isOff =
      answeredAtMs < sentAtMs + aheadMs - CLOCK_TOLERANCE_MS ||
      answeredAtMs > Date.now() + aheadMs + CLOCK_TOLERANCE_MS;
    if (isOff) aheadMs = answeredAtMs - Date.now();
    return !isOff;
  }

  async function refresh(incidents: AlertIncident[], context?: DeliveryContext): Promise<void> {
    const { validForMs = 5 * MINUTE_MS, signal } = context ?? {};
    for (const part of chunk(incidents, INCIDENTS_PER_REQUEST)) {
      const wasInTime = await postInTime(bodyOf(part, validForMs), signal);
      if (!wasInTime) await postInTime(bodyOf(part, validForMs), signal);
    }
  }

  const send = (alert: Alert, context?: DeliveryContext): Promise<void> =>
    refresh(alert.incidents, context);
  return Object.assign(send, { id: idOf("alertmanager", endpoint), refresh });
}
