import { MINUTE_MS } from "../../core/shared.js";
import type { Sent } from "./state.js";

/** Each notifier of an owner gets two alerts of a kind in five minutes. The rest go into the next. */
const MAX_ALERTS = 2;
const WINDOW_MS = 5 * MINUTE_MS;

/** In either direction, since clocks disagree and jump. */
export function isRecent({ atMs }: Sent, nowMs: number): boolean {
  return Math.abs(nowMs - atMs) < WINDOW_MS;
}

/** `recent` is what one owner was lately sent, once for each entry in it. */
export function createAllowance(
  recent: Iterable<Sent>,
): (kind: Sent["kind"], to: string) => boolean {
  const times = new Map<string, Set<number>>();
  for (const { kind, to, atMs } of recent) {
    times.set(`${kind} ${to}`, (times.get(`${kind} ${to}`) ?? new Set<number>()).add(atMs));
  }
  return (kind, to) => (times.get(`${kind} ${to}`)?.size ?? 0) < MAX_ALERTS;
}
