import { digest } from "../digest.js";
import type { EntryState, Incident } from "./state.js";

function heardByEither(a: Incident, b: Incident): Incident["heard"] {
  const heard = { ...b.heard };
  for (const [to, last] of Object.entries(a.heard)) {
    const other = heard[to] ?? null;
    const isAhead = last && (last.severity === "critical" || other?.severity !== "critical");
    heard[to] = isAhead ? last : other;
  }
  return heard;
}

/**
 * An incident goes on unless its owner is known to have heard the end last:
 *
 *     other monitor   opened ---- resolved
 *     this one        opened . . . . . . . . delivered      the last word is wrong
 *                            ^ receiver and store are away
 *
 * The next decision then says what is true, under an id that no receiver drops as a repeat.
 */
function mergedIncident(stored: Incident, own: Incident, isBehind: boolean): Incident {
  const id = digest([stored, own], 24);
  if (stored.endedAtMs === null && own.endedAtMs === null) {
    const both = { ...stored, heard: heardByEither(stored, own) };
    const mustRetell = Boolean(stored.mustRetell || own.mustRetell);
    return stored.id === own.id ? both : { ...both, id, mustRetell };
  }
  if (stored.endedAtMs !== null && own.endedAtMs !== null) {
    return own.endedAtMs > stored.endedAtMs ? own : stored;
  }
  const [open, ended] = stored.endedAtMs === null ? [stored, own] : [own, stored];
  const wasEndLast = Object.entries(open.heard).every(
    ([to, last]) => last && last.atMs <= (ended.heard[to]?.atMs ?? -Infinity),
  );
  // The end of another incident may have been dropped as a repeat, and closes no row in the store.
  const isSame = stored.sinceMs === own.sinceMs || (ended === stored && stored.id === own.id);
  if (wasEndLast && isSame && !isBehind) return ended;
  return { ...open, id, mustRetell: wasEndLast || isBehind };
}

/** What the store says of an entry and what this monitor did without it, as one. */
export function merge(stored: EntryState, own: EntryState, isBehind: boolean): EntryState {
  const [a, b] = [stored.incident, own.incident];
  return {
    ...stored,
    unconfirmedSinceMs: stored.unconfirmedSinceMs ?? own.unconfirmedSinceMs,
    incident: a && b ? mergedIncident(a, b, isBehind) : (a ?? b),
    sent: [...stored.sent, ...own.sent],
  };
}
