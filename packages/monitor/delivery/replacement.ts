import { append } from "../../core/shared.js";
import type { Situation } from "../incidents/situation.js";
import { openIncidentOf, type EntryState } from "../incidents/state.js";
import { createDelivery, sourceIdsOf, type Delivery } from "./delivery.js";
import { LOG_KEY } from "./routes.js";

interface Replacement {
  copies: Delivery[];
  replaced: Delivery[];
  /** Notes in a state that the successors have been sent what their predecessors were. */
  passOn: (state: EntryState) => EntryState;
}

function successorsOf(delivery: Delivery, { observer, config: { routes } }: Situation): string[] {
  const { alert, to, recipients, isReplaced } = delivery;
  if (isReplaced || routes.byKey.has(to)) return [];
  const { owner } = observer.sources.get(alert.source.id) ?? alert;
  return routes.keysOf(owner).filter((key) => !recipients.includes(key) && key !== LOG_KEY);
}

/**
 * What waits for a notifier that is gone, as after a mended URL, also goes to those that have come
 * since. It is copied and not moved, because the old one may be another running monitor's.
 */
export function replaceNotifiers(waiting: readonly Delivery[], situation: Situation): Replacement {
  const copies: Delivery[] = [];
  const replaced: Delivery[] = [];
  const bySource = new Map<string, [from: string, to: string][]>();
  for (const delivery of waiting) {
    const successors = successorsOf(delivery, situation);
    if (successors.length > 0) replaced.push(delivery);
    const recipients = [...delivery.recipients, ...successors];
    for (const to of successors) {
      copies.push(createDelivery({ ...delivery, to, recipients }, situation.nowMs));
      if (delivery.alert.kind === "resolved") continue;
      for (const id of sourceIdsOf(delivery)) append(bySource, id, [delivery.to, to]);
    }
  }

  function passOn(state: EntryState): EntryState {
    const [incident, pairs] = [openIncidentOf(state), bySource.get(state.source.id)];
    if (!incident || !pairs) return state;
    const heard = { ...incident.heard };
    for (const [from, to] of pairs) if (heard[from]) heard[to] ??= heard[from];
    return { ...state, incident: { ...incident, heard } };
  }
  return { copies, replaced, passOn };
}
