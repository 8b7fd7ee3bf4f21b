import { DAY_MS, MINUTE_MS } from "../../core/shared.js";
import type { Alert } from "../alert.js";
import type { Routes } from "./routes.js";

/** One alert on its way to one notifier. */
export interface Delivery {
  id: string;
  alert: Alert;
  /** The notifier's key. */
  to: string;
  /** The keys of all notifiers that were known when the alert was raised. */
  recipients: string[];
  attempts: number;
  /** No attempt before this: a back-off, or the lease of an attempt under way. */
  dueMs: number;
  /** How long it has waited, without what a jump of the clock would add. */
  waitedMs: number;
  countedAtMs: number;
  isStored: boolean;
  /** Its notifier is gone, and the one in its place has a copy. */
  isReplaced: boolean;
  /** Its last attempt in this process was refused. */
  isRefused: boolean;
}

export const MAX_RETRY_MS = 5 * MINUTE_MS;
const KEEP_MS = 90 * DAY_MS;
/** Some receivers refuse a wrong signature as they do a bad alert. This is the time to mend it. */
const KEEP_REFUSED_MS = 7 * DAY_MS;

export function createDelivery(
  content: Pick<Delivery, "alert" | "to" | "recipients">,
  nowMs: number,
): Delivery {
  const progress = { attempts: 0, dueMs: 0, waitedMs: 0, countedAtMs: nowMs };
  const flags = { isStored: false, isReplaced: false, isRefused: false };
  return { id: `${content.alert.id}:${content.to}`, ...content, ...progress, ...flags };
}

/** No wait is this long, so such a time was set by a clock that was ahead. */
export function hasCome(dueMs: number, nowMs: number): boolean {
  return dueMs <= nowMs || dueMs > nowMs + MAX_RETRY_MS + MINUTE_MS;
}

export function sourceIdsOf({ alert }: Delivery): string[] {
  return [...new Set(alert.incidents.map(({ source }) => source.id))];
}

/** Those that have waited for too long. */
export function expiredOf(waiting: Delivery[], routes: Routes, nowMs: number): Delivery[] {
  // A notifier that this monitor lacks is another's for as long as someone tries it.
  const tried = new Set(waiting.filter(({ dueMs }) => nowMs - dueMs < DAY_MS).map(({ to }) => to));
  return waiting.filter(({ to, waitedMs, isRefused }) => {
    if (!routes.byKey.has(to) && !tried.has(to)) return waitedMs > DAY_MS;
    return waitedMs > (isRefused ? KEEP_REFUSED_MS : KEEP_MS);
  });
}
