import { isWorse } from "../core/shared.js";
import type { Runtime, Slot, View } from "../server/shared.js";

/** A source, with the dashboards that show it and the SLA that each holds it to. */
export interface Subject {
  slot: Slot;
  dashboards: [name: string, View][];
  /** A reload took it away. It is not checked, and stays until its owner has heard of that. */
  isRemoved?: boolean;
}

export function subjectsOf({ scopes }: Runtime): Map<string, Subject> {
  const subjects = new Map<string, Subject>();
  for (const [id, { slot }] of scopes.members) subjects.set(id, { slot, dashboards: [] });
  for (const [name, { members }] of scopes.dashboards) {
    for (const { slot, view } of members)
      subjects.get(slot.source.id)!.dashboards.push([name, view]);
  }
  return subjects;
}

/** The view that is worst now, or among equals, that warns first. Undefined without any SLA. */
export function strictestView(slot: Slot, atMs: number): View | undefined {
  const warnsAt = ({ deadlines, sla }: View): number =>
    deadlines.warnAtMs ?? sla!.limits!.warnAfterMs;
  let strictest: View | undefined;
  for (const view of slot.views) {
    if (!view.sla?.limits) continue;
    strictest ??= view;
    const [status, worst] = [view.at(atMs).status, strictest.at(atMs).status];
    if (status === worst ? warnsAt(view) < warnsAt(strictest) : isWorse(status, worst)) {
      strictest = view;
    }
  }
  return strictest;
}
