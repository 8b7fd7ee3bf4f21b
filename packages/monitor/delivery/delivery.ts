import { MINUTE_MS } from "../../core/shared.js";
import { NO_ANNOTATIONS } from "../../server/observer.js";
import { keyInVersion1, type DeliveryProgress } from "../../server/store/shared.js";
import type { Alert } from "../alert.js";

/** What stays the same of a delivery. */
export interface DeliveryContent {
  alert: Alert;
  /** The notifier's key. */
  to: string;
  /** The keys of all notifiers that were known when the alert was raised. */
  recipients: string[];
  /** They say whose alert it is. */
  sourceKeys: string[];
}

/** One alert on its way to one notifier. */
export interface Delivery extends DeliveryContent, DeliveryProgress {
  state: "in-memory" | "stored" | "finished";
  /** Its last attempt in this process was refused. */
  isRefused: boolean;
}

export const MAX_RETRY_MS = 5 * MINUTE_MS;

export function createDelivery(content: DeliveryContent, nowMs: number): Delivery {
  const { alert, to, recipients, sourceKeys } = content;
  return {
    id: `${alert.id}:${to}`,
    alert,
    to,
    recipients,
    sourceKeys,
    state: "in-memory",
    attempts: 0,
    dueMs: 0,
    waitedMs: 0,
    countedAtMs: nowMs,
    isReplaced: false,
    isRefused: false,
  };
}

/** No wait is this long, so such a time was set by a clock that was ahead. */
export function hasCome(dueMs: number, nowMs: number): boolean {
  return dueMs <= nowMs || dueMs > nowMs + MAX_RETRY_MS + MINUTE_MS;
}

export function contentOf({ alert, to, recipients, sourceKeys }: Delivery): string {
  return JSON.stringify({ alert, to, recipients, sourceKeys });
}

/** Stored content. That of version 1 gains the fields that a notifier can now count on. */
export function parseContent(json: string): DeliveryContent {
  const content = JSON.parse(json) as DeliveryContent;
  if (Object.hasOwn(content, "sourceKeys")) return content;
  const added = { tenant: null, affects: [], fix: null, ...NO_ANNOTATIONS, url: null };
  const incidents = content.alert.incidents.map((incident) => ({ ...incident, ...added }));
  return {
    ...content,
    alert: { ...content.alert, incidents, incidentCount: incidents.length },
    sourceKeys: incidents.map(({ source }) => keyInVersion1(source.id)),
  };
}
