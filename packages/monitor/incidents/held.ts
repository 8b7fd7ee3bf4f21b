import { toIso } from "../../core/shared.js";
import type { MonitorConfig } from "../options.js";
import { isCovered, isTold } from "./cover.js";
import type { Case } from "./verdict.js";
import { openIncidentOf, type EntryState } from "./state.js";

/** News of a source that its owner has not been sent yet. */
export interface HeldAlert extends Pick<EntryState, "source" | "tenant"> {
  kind: "opened" | "escalated" | "resolved";
  /**
   * - `confirming`: it must last for `confirmAfter`.
   * - `grouping`: its owner has just had two such alerts; the next goes within 5 minutes.
   * - `relapsing`: it was late again soon after a recovery, and must now stay fresh.
   * - `upstream`: an alert about what it is built from, or about the same sync, speaks for it.
   */
  reason: "confirming" | "grouping" | "relapsing" | "upstream" | "muted";
  /** Null where the end is not known. */
  until: string | null;
}

export function heldAlertOf(one: Case, config: MonitorConfig): HeldAlert | null {
  const { state, tenant, mutedBy, atMs } = one;
  const { source, unconfirmedSinceMs } = state;
  function held(kind: HeldAlert["kind"], reason: HeldAlert["reason"], untilMs?: number): HeldAlert {
    return { source, tenant, kind, reason, until: toIso(untilMs ?? null) };
  }
  const incident = openIncidentOf(state);
  if (!incident) {
    if (unconfirmedSinceMs === null) return null;
    return held("opened", "confirming", unconfirmedSinceMs + config.confirmAfterMs);
  }
  const { recovery, holdMs, severity, cover, heard } = incident;
  if (recovery) {
    if (!isTold(incident)) return null;
    const endMs = recovery.sinceMs + holdMs;
    return endMs > atMs ? held("resolved", "relapsing", endMs) : held("resolved", "grouping");
  }
  // What a notifier that is gone has not heard will not be sent.
  const own = config.routes.keysOf(source.owner).map((to) => heard[to]);
  const isUntold = !isTold(incident) || own.includes(null);
  if (!isUntold && own.every((last) => !last || last.severity === severity)) return null;
  const kind = isUntold ? "opened" : "escalated";
  if (mutedBy) return held(kind, "muted");
  const isSpokenFor = !isTold(incident) && isCovered(incident, atMs);
  return isSpokenFor ? held(kind, "upstream", cover?.untilMs ?? undefined) : held(kind, "grouping");
}
