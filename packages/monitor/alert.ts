import { createHash } from "node:crypto";
import type { SourceFreshness } from "../core/shared.js";

/** `warning` for late or unknown data, `critical` for stale data. */
export type Severity = "warning" | "critical";

/** One source's part in an alert. */
export interface AlertIncident {
  /** Under the strictest SLA that it is held to. */
  source: SourceFreshness;
  /** When the limit passed, or the reading was lost. */
  since: string;
  /** The incident's length, once it is over. */
  durationMs: number | null;
  severity: Severity;
  /** What the last alert about this incident said. Null in the first. */
  previousSeverity: Severity | null;
  /** Those whose readers see, or saw, a banner. */
  dashboards: string[];
  /** The sentences about this source alone. */
  text: string;
}

/** Plain JSON. */
export interface Alert {
  /** The same in every retry and for every receiver: use it to drop a repeat. */
  id: string;
  kind: "opened" | "escalated" | "resolved";
  /** When it was raised. */
  at: string;
  /** One line, such as "orders is late". */
  title: string;
  /** The whole message, as plain text. */
  text: string;
  owner: string | null;
  /** The source, or the first of an outage's. */
  source: SourceFreshness;
  dashboards: string[];
  /** One, except in the messages about an outage. */
  incidents: AlertIncident[];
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

/** A failed delivery, in words that hold no secret. */
export class DeliveryError extends Error {
  constructor(
    message: string,
    readonly advice: { retryAfterMs?: number | undefined; isFinal?: boolean } = {},
  ) {
    super(message);
  }
}

export function digest(value: unknown, length: number): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, length);
}
