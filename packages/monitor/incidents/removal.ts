import { DAY_MS } from "../../core/shared.js";
import { LOG_KEY, type Routes } from "../delivery/routes.js";
import type { ListedTenants } from "../tenants.js";
import type { Keys } from "./keys.js";
import { openIncidentOf, type EntryState } from "./state.js";
import { UNNAMED_NOTIFIERS } from "./version-1.js";

interface Surroundings {
  keys: Keys;
  routes: Routes;
  /** Undefined while the list is awaited. */
  listed: ListedTenants | undefined;
  nowMs: number;
}

/** An app that is down this long, with no other to tell its owner, is not coming back. */
const GIVE_UP_MS = 2 * DAY_MS;

/** A monitor that lacks an incident's notifiers is probably another app's, and leaves it alone. */
function mayEndAbandoned(state: EntryState, { routes, nowMs }: Surroundings): boolean {
  const incident = openIncidentOf(state);
  const heard = Object.entries(incident?.heard ?? {}).filter(([to]) => to !== LOG_KEY);
  return (
    heard.some(([to]) => to === UNNAMED_NOTIFIERS || routes.byKey.has(to)) ||
    heard.every(([, last]) => nowMs - (last?.atMs ?? incident?.openedAtMs ?? 0) > GIVE_UP_MS)
  );
}

/** Another monitor may have a longer list, so a tenant's trouble is left to one that tells of it. */
function mayEndUnlisted(state: EntryState, { routes, nowMs }: Surroundings): boolean {
  const incident = openIncidentOf(state);
  const heard = Object.entries(incident?.heard ?? {});
  const isOurs =
    heard.length > 0
      ? heard.some(([to]) => to === LOG_KEY || routes.byKey.has(to))
      : routes.ofOwner(state.source.owner).some(({ key }) => key !== LOG_KEY);
  const lastMs = Math.max(
    incident?.openedAtMs ?? state.doubtSinceMs ?? 0,
    ...heard.map(([, last]) => last?.atMs ?? 0),
  );
  return isOurs || nowMs - lastMs > GIVE_UP_MS;
}

/** Whether the source or the tenant of a state is gone, so that this monitor must end its incident. */
export function isGone(state: EntryState, around: Surroundings): boolean {
  const { keys, listed } = around;
  const { key, tenant } = state;
  const source = keys.sourceOf(key);
  if (!source) {
    return keys.isRemoved(key) || (keys.isAbandoned(key) && mayEndAbandoned(state, around));
  }
  if (source.isPerTenant !== (tenant !== null)) return true;
  const isUnlisted = tenant !== null && listed?.isCurrent === true && !listed.tenants.has(tenant);
  return isUnlisted && mayEndUnlisted(state, around);
}
