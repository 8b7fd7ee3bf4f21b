import type { SourceFreshness } from "../core/shared.js";

/** `warning` for late or unknown data; `critical` once it is stale, or would be by what was last known. */
export type Severity = "warning" | "critical";

/** One incident's part in an alert. */
export interface AlertIncident {
  /** Under the strictest SLA that it is held to. */
  source: SourceFreshness;
  /** The source's `runbook`, a URL. */
  runbook: string | null;
  /** Null for a shared source. */
  tenant: string | null;
  /** When the limit passed, or the reading was lost. */
  since: string;
  /** The incident's length, once it is over. */
  durationMs: number | null;
  severity: Severity;
  /** What the last alert about this incident said. Null in the first. */
  previousSeverity: Severity | null;
  /** Those whose readers see, or saw, a banner. */
  dashboards: string[];
  /** The ids of the sources that are built from it or synced by it, up to 100. */
  affects: string[];
  /** What mends the check's problem, where that is known. */
  fix: string | null;
  /** The source on the status page. Null without `statusUrl`. */
  url: string | null;
  /** The sentences about this incident alone. */
  text: string;
}

/** Plain JSON. */
export interface Alert {
  /** The same in every retry and for every notifier: use it to drop a repeat. */
  id: string;
  kind: "opened" | "escalated" | "reminder" | "resolved" | "test";
  /** When it was raised. */
  at: string;
  /** One line, such as "orders is late". */
  title: string;
  /** The whole message, as plain text. */
  text: string;
  /** The status page, with all of its sources or tenants. Null without `statusUrl`. */
  url: string | null;
  owner: string | null;
  /** That of the first incident. */
  source: SourceFreshness;
  dashboards: string[];
  /** Every source's incident, and up to 200 more for their further tenants. */
  incidents: AlertIncident[];
  /** The names of its tenants, up to 500. */
  tenants: string[];
  /** With the tenants that `incidents` leaves out. */
  incidentCount: number;
}

export interface DeliveryContext {
  /** Aborts when the attempt is given up. */
  signal: AbortSignal;
  /** By then the monitor will have checked again, with a check to spare. */
  validForMs: number;
}

/** Delivers an alert. If it throws or rejects, it is called again later with the same alert. */
export interface Notifier {
  (alert: Alert, context: DeliveryContext): unknown;
  /** Finds this notifier's waiting alerts after a restart. Default: the function's name. */
  id?: string;
  /** Called after each check with the open incidents, for receivers that forget them. */
  refresh?(incidents: AlertIncident[], context: DeliveryContext): unknown;
}

/** A notifier that can also be called by hand, or from inside another. */
export type BuiltInNotifier = Notifier & ((alert: Alert) => Promise<void>);

export interface DeliveryAdvice {
  /** Pauses the notifier, for at most 5 minutes. */
  retryAfterMs?: number | undefined;
  /** The receiver will not take this alert, so later ones go ahead of it. */
  isRefusal?: boolean;
  /** It has reached all that it can reach, and must not be sent again. */
  isFinal?: boolean;
}

/**
 * A failed delivery, in words that hold no secret.
 *
 * @example throw new DeliveryError("the ticket was too long", { isRefusal: true })
 */
export class DeliveryError extends Error {
  constructor(
    message: string,
    readonly advice: DeliveryAdvice = {},
  ) {
    super(message);
  }
}
