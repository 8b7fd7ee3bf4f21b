import { append } from "../../core/shared.js";
import type { Situation } from "../incidents/situation.js";
import { openIncidentOf, type States } from "../incidents/state.js";
import { createDelivery, sourceIdsOf, type Delivery } from "./delivery.js";
import { LOG_KEY } from "./routes.js";

function successorsOf(delivery: Delivery, { observer, config: { routes } }: Situation): string[] {
  const { alert, to, recipients, isReplaced } = delivery;
  if (isReplaced || routes.byKey.has(to)) return [];
  const { owner } = observer.sources.get(alert.source.id) ?? alert;
  return routes.keysOf(owner).filter((key) => !recipients.includes(key) && key !== LOG_KEY);
}

/**
 * What waits for a notifier that is gone, as after a mended URL, also goes to those that have come
 * since, and the drafts note that. It is copied and not moved, because the old notifier may be
 * another running monitor's.
 */
export function replaceNotifiers(
  waiting: Iterable<Delivery>,
  drafts: States,
  situation: Situation,
): { copies: Delivery[]; replaced: Delivery[] } {
  const copies: Delivery[] = [];
  const replaced: Delivery[] = [];
  const bySource = new Map<string, [from: string, to: string][]>();
  for (const delivery of waiting) {
    const { alert } = delivery;
    const successors = successorsOf(delivery, situation);
    if (successors.length > 0) replaced.push(delivery);
    for (const to of successors) {
      copies.push(
        createDelivery(
          { alert, to, recipients: delivery.recipients.concat(successors) },
          situation.nowMs,
        ),
      );
      if (alert.kind === "resolved") continue;
      for (const id of sourceIdsOf(delivery)) append(bySource, id, [delivery.to, to]);
    }
  }
  for (const state of drafts.values()) {
    const heard = openIncidentOf(state)?.heard ?? {};
    for (const [from, to] of bySource.get(state.source.id) ?? []) {
      if (heard[from]) heard[to] ??= heard[from];
    }
  }
  return { copies, replaced };
}
