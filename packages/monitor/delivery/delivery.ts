import { DAY_MS, groupBy, MINUTE_MS } from "../../core/shared.js";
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
/** Age alone may be a clock that has jumped. So many attempts take hours. */
const MIN_ATTEMPTS = 100;

export function createDelivery(content: Pick<Delivery, "alert" | "to" | "recipients">): Delivery {
  const progress = { attempts: 0, dueMs: 0, isStored: false, isReplaced: false, isRefused: false };
  return { id: `${content.alert.id}:${content.to}`, ...content, ...progress };
}

/** No wait is this long, so such a time was set by a clock that was ahead. */
export function hasCome(dueMs: number, nowMs: number): boolean {
  return dueMs <= nowMs || dueMs > nowMs + MAX_RETRY_MS + MINUTE_MS;
}

export function sourceIdsOf({ alert }: Delivery): string[] {
  return [...new Set(alert.incidents.map(({ source }) => source.id))];
}

/** Those that had waited for too long at that time. */
export function expiredOf(waiting: Delivery[], routes: Routes, atMs: number): Delivery[] {
  // A monitor without notifiers cannot tell that one is gone.
  if (routes.notifiers.length === 0) return [];
  const ageOf = ({ alert }: Delivery): number => atMs - Date.parse(alert.at);
  return groupBy(waiting, ({ to }) => to).flatMap((line) => {
    // A notifier that this monitor lacks is another's for as long as someone tries it.
    const isTried = line.some(({ dueMs }) => atMs - dueMs < DAY_MS);
    if (!isTried && !routes.byKey.has(line[0].to)) return line.filter((one) => ageOf(one) > DAY_MS);
    if (line.every(({ attempts }) => attempts < MIN_ATTEMPTS)) return [];
    return line.filter((one) => ageOf(one) > (one.isRefused ? KEEP_REFUSED_MS : KEEP_MS));
  });
}
