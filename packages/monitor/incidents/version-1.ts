import { keyInVersion1, type StateRow } from "../../server/store/shared.js";
import type { Severity } from "../alert.js";
import { digest } from "../digest.js";
import type { EntryState, IncidentState } from "./state.js";

/** Stands for the notifiers that version 1 told, which it did not note. */
export const UNNAMED_NOTIFIERS = "*";

interface IncidentOfVersion1 extends Pick<
  IncidentState,
  "sinceMs" | "openedAtMs" | "endedAtMs" | "status" | "reason" | "dashboards"
> {
  told: Severity | null;
  freshSinceMs: number | null;
}

interface StateOfVersion1 {
  turn: number;
  unknownSinceMs: number | null;
  incident: IncidentOfVersion1 | null;
}

function upgradeIncident(key: string, old: IncidentOfVersion1): IncidentState {
  const { sinceMs, openedAtMs, endedAtMs, status, reason, dashboards, told, freshSinceMs } = old;
  return {
    id: digest([key, sinceMs], 24),
    sinceMs,
    openedAtMs,
    endedAtMs,
    status,
    reason,
    severity: told ?? "warning",
    dashboards,
    dashboard: null,
    upstream: null,
    cover: null,
    holdMs: 0,
    recovery: freshSinceMs === null ? null : { sinceMs: freshSinceMs, outcome: "fresh" },
    heard: told ? { [UNNAMED_NOTIFIERS]: { severity: told, atMs: openedAtMs } } : {},
  };
}

/** A stored state, of either version. */
export function parseState({ key, tenant, state: json }: StateRow): EntryState {
  const state = JSON.parse(json) as EntryState | StateOfVersion1;
  if ("source" in state) return state;
  const id = key.slice(keyInVersion1("").length);
  return {
    key,
    tenant,
    source: { id, label: id, owner: null },
    turn: state.turn,
    doubtSinceMs: state.unknownSinceMs,
    incident: state.incident && upgradeIncident(key, state.incident),
    sent: [],
  };
}
