import { append } from "../../core/shared.js";
import { openIncidentOf, type EntryState, type States } from "../incidents/state.js";
import { createDelivery, sourceIdsOf, type Delivery } from "./delivery.js";
import { LOG_KEY, type Route, type Routes } from "./routes.js";

export interface Replacements {
  copies: Delivery[];
  replaced: Delivery[];
}

interface Routing {
  routes: Routes;
  /** The notifiers that a source has now. None for one that is gone. */
  routesOf: (id: string) => Route[];
  states: States;
  nowMs: number;
}

/** The keys of a notifier that is gone, and of one in its place. */
type Pair = [from: string, to: string];

function successorsOf(delivery: Delivery, { routes, routesOf }: Routing): string[] {
  const { to, recipients, isReplaced } = delivery;
  if (isReplaced || routes.byKey.has(to)) return [];
  const current =
    sourceIdsOf(delivery)
      .map(routesOf)
      .find((found) => found.length > 0) ?? [];
  return current
    .map(({ key }) => key)
    .filter((key) => !recipients.includes(key) && key !== LOG_KEY);
}

/** The successor has now been sent what its predecessor was. */
function passOn(state: EntryState, pairs: readonly Pair[], states: States, at: string): void {
  const incident = openIncidentOf(state);
  if (!incident) return;
  const heard = { ...incident.heard };
  for (const [from, to] of pairs) {
    const last = heard[from];
    if (last) heard[to] ??= last;
  }
  states.set(at, { ...state, incident: { ...incident, heard } });
}

/**
 * What waits for a notifier that is gone, as after a mended URL, also goes to those that have come
 * since. It is copied and not moved, because the old one may be another running monitor's.
 */
export function replaceNotifiers(waiting: readonly Delivery[], routing: Routing): Replacements {
  const result: Replacements = { copies: [], replaced: [] };
  const pairsBySource = new Map<string, Pair[]>();
  for (const delivery of waiting) {
    const successors = successorsOf(delivery, routing);
    if (successors.length > 0) result.replaced.push(delivery);
    const recipients = [...delivery.recipients, ...successors];
    for (const to of successors) {
      result.copies.push(createDelivery({ ...delivery, to, recipients }, routing.nowMs));
      if (delivery.alert.kind === "resolved") continue;
      for (const id of sourceIdsOf(delivery)) append(pairsBySource, id, [delivery.to, to]);
    }
  }
  for (const [address, state] of routing.states) {
    const pairs = pairsBySource.get(state.source.id);
    if (pairs) passOn(state, pairs, routing.states, address);
  }
  return result;
}
