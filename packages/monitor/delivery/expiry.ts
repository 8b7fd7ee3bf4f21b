import { DAY_MS, HOUR_MS } from "../../core/shared.js";
import type { Delivery } from "./delivery.js";

const KEEP_MS = 90 * DAY_MS;
/** Some receivers refuse a wrong signature as they do a bad alert. This is the time to mend it. */
const KEEP_REFUSED_MS = 7 * DAY_MS;
/** However far the clock jumps, it adds no more than this to a wait. */
const MAX_STEP_MS = 6 * HOUR_MS;

/** Brings the waits up to date, about once an hour. Gives the deliveries that changed. */
export function countWaits(waiting: readonly Delivery[], nowMs: number): Delivery[] {
  const due = waiting.filter(({ countedAtMs }) => nowMs - countedAtMs >= HOUR_MS);
  for (const delivery of due) {
    delivery.waitedMs += Math.min(nowMs - delivery.countedAtMs, MAX_STEP_MS);
    delivery.countedAtMs = nowMs;
  }
  return due;
}

/** The deliveries to give up, each with its cause. */
export function findExpired(
  waiting: readonly Delivery[],
  hasNotifier: (delivery: Delivery) => boolean,
  nowMs: number,
): [Delivery, cause: string][] {
  // A notifier that this monitor lacks is another's for as long as someone tries it.
  const tried = new Set(waiting.filter(({ dueMs }) => nowMs - dueMs < DAY_MS).map(({ to }) => to));
  function causeOf(delivery: Delivery): string | undefined {
    const { waitedMs, isRefused, to } = delivery;
    if (!hasNotifier(delivery) && !tried.has(to)) {
      return waitedMs > DAY_MS ? "its notifier is gone" : undefined;
    }
    const keepMs = isRefused ? KEEP_REFUSED_MS : KEEP_MS;
    return waitedMs > keepMs ? "its notifier never took it" : undefined;
  }
  return waiting.flatMap((delivery) => {
    const cause = causeOf(delivery);
    return cause ? [[delivery, cause]] : [];
  });
}
