import { MINUTE_MS } from "../../core/shared.js";
import type { Alert } from "../alert.js";

/** What stays the same of a delivery. */
export interface DeliveryContent {
  alert: Alert;
  /** The notifier's key. */
  to: string;
  /** The keys of all notifiers that were known when the alert was raised. */
  recipients: string[];
}

/** What changes of a delivery while it waits. */
export interface DeliveryProgress {
  id: string;
  attempts: number;
  /** No attempt before this: a back-off, or the lease of an attempt under way. */
  dueMs: number;
  /** How long it has waited, without what a jump of the clock would add. */
  waitedMs: number;
  countedAtMs: number;
  /** Its notifier is gone, and the one in its place has a copy. */
  isReplaced: boolean;
}

/** One alert on its way to one notifier. */
export interface Delivery extends DeliveryContent, DeliveryProgress {
  state: "in-memory" | "stored" | "finished";
  /** Its last attempt in this process was refused. */
  isRefused: boolean;
}

export const MAX_RETRY_MS = 5 * MINUTE_MS;

export function createDelivery(content: DeliveryContent, nowMs: number): Delivery {
  const { alert, to, recipients } = content;
  return {
    id: `${alert.id}:${to}`,
    alert,
    to,
    recipients,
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

export function sourceIdsOf({ alert }: Delivery): string[] {
  return [...new Set(alert.incidents.map(({ source }) => source.id))];
}
