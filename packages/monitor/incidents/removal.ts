import { DAY_MS, MINUTE_MS } from "../../core/shared.js";
import type { Source } from "../../server/observer.js";
import type { Wave } from "../checks.js";
import { LOG_KEY, type Routes } from "../delivery/routes.js";
import { isQuiet, openIncidentOf, type EntryState, type States } from "./state.js";
import { verdictOnRemoved, type EntryVerdict } from "./verdict.js";

/** What a monitor has at the end of a wave of checks. */
interface Watched {
  sources: ReadonlyMap<string, Source>;
  routes: Routes;
  wave: Wave;
  nowMs: number;
}

/** Longer than a deploy, during which only some of an app's instances have a source. */
const REMOVED_AFTER_MS = 10 * MINUTE_MS;
/** A monitor that has been silent for this long about an open incident is not coming back. */
const GIVE_UP_MS = 2 * DAY_MS;

/** Another monitor may have a longer list, so a tenant's trouble is left to one that tells of it. */
function mayEndUnlisted(state: EntryState, { routes, nowMs }: Watched): boolean {
  const incident = openIncidentOf(state);
  const heard = Object.entries(incident?.heard ?? {});
  const isOurs =
    heard.length > 0
      ? heard.some(([to]) => to === LOG_KEY || routes.byKey.has(to))
      : routes.ofOwner(state.source.owner).some(({ key }) => key !== LOG_KEY);
  const lastMs = Math.max(
    incident?.openedAtMs ?? state.unconfirmedSinceMs ?? 0,
    ...heard.map(([, last]) => last?.atMs ?? 0),
  );
  return isOurs || nowMs - lastMs > GIVE_UP_MS;
}

function isTenantGone(state: EntryState, source: Source, watched: Watched): boolean {
  const { tenant } = state;
  const { listed } = watched.wave;
  if (source.isPerTenant !== (tenant !== null)) return true;
  const isUnlisted = tenant !== null && listed?.isCurrent === true && !listed.tenants.has(tenant);
  return isUnlisted && mayEndUnlisted(state, watched);
}

/**
 * The verdicts that end the trouble of sources and tenants that are gone. It notes in `states` since
 * when a source has been missing, which any monitor that has the source takes back.
 */
export function findRemoved(states: States, watched: Watched): EntryVerdict[] {
  const { sources, wave, nowMs } = watched;
  const verdicts: EntryVerdict[] = [];
  for (const [address, state] of states) {
    const { missingSinceMs, ...present } = state;
    const source = sources.get(state.source.id);
    if (source && missingSinceMs !== undefined) states.set(address, present);
    if (isQuiet(state)) continue;
    if (source) {
      if (isTenantGone(state, source, watched)) verdicts.push(verdictOnRemoved(state, nowMs));
    } else if (!wave.isLast) continue;
    // The second test catches a clock that was ahead.
    else if (missingSinceMs === undefined || missingSinceMs > nowMs + REMOVED_AFTER_MS) {
      states.set(address, { ...state, missingSinceMs: nowMs });
    } else if (nowMs - missingSinceMs >= REMOVED_AFTER_MS) {
      verdicts.push(verdictOnRemoved(state, missingSinceMs));
    }
  }
  return verdicts;
}
