import * as v from "valibot";
import { MINUTE_MS, toIso } from "../../core/shared.js";
import { chunk, fix } from "../../server/shared.js";
import type { Alert, AlertIncident, BuiltInNotifier, DeliveryContext, Severity } from "../alert.js";
import { idOf, parseEndpoint, post, type EndpointOptions } from "./endpoint.js";

export interface AlertmanagerOptions extends EndpointOptions {
  /** Added to every alert, such as `{ env: "production" }`. */
  labels?: Record<string, string>;
}

const API_PATH = "/api/v2/alerts";
const ALERTS_PER_REQUEST = 500;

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

  function toPostable(incident: AlertIncident, severity: Severity, forMs: number): object {
    const { source, since, text, dashboards } = incident;
    // Alertmanager goes by the real clock, and refuses an end before the start.
    const nowMs = Date.now();
    return {
      labels: {
        ...endpoint.options.labels,
        alertname: "DataFreshness",
        source: source.id,
        ...(source.owner && { owner: source.owner }),
        severity,
      },
      annotations: { summary: text, status: source.status, dashboards: dashboards.join(", ") },
      startsAt: toIso(Math.max(0, Math.min(Date.parse(since), nowMs - 1))),
      endsAt: toIso(nowMs + forMs),
    };
  }

  async function refresh(incidents: AlertIncident[], context?: DeliveryContext): Promise<void> {
    const validForMs = context?.validForMs ?? 5 * MINUTE_MS;
    const alerts = incidents.flatMap((incident) => {
      const { severity, previousSeverity, durationMs } = incident;
      const current = toPostable(incident, severity, durationMs === null ? validForMs : 0);
      // Labels are an alert's identity, so a new severity is a new alert and the old one must end.
      const isReplaced = previousSeverity !== null && previousSeverity !== severity;
      return isReplaced ? [current, toPostable(incident, previousSeverity, 0)] : [current];
    });
    for (const part of chunk(alerts, ALERTS_PER_REQUEST)) {
      await post(endpoint, JSON.stringify(part), context?.signal);
    }
  }

  const send = (alert: Alert, context?: DeliveryContext): Promise<void> =>
    refresh(alert.incidents, context);
  return Object.assign(send, { id: idOf("alertmanager", endpoint), refresh });
}
