import type { Ledger } from "./ledger.js";
import type { Outbox } from "./outbox.js";
import type { Subject } from "./subject.js";
import { openIncidentOf } from "./watch.js";

interface Memory {
  subjects: Map<string, Subject>;
  ledger: Ledger;
  outbox: Outbox;
}

const memories = new WeakMap<object, Memory>();

export function keepMemory(monitor: object, memory: Memory): void {
  memories.set(monitor, memory);
}

/**
 * Lets a new monitor go on where a stopped one left off. The store is not enough for that: it may be
 * down, and it cannot tell a source that was removed from one of another app.
 */
export function handOver(stopped: object, next: object): void {
  const [from, to] = [memories.get(stopped)!, memories.get(next)!];
  to.ledger.inherit(from.ledger);
  to.outbox.inherit(from.outbox);

  const { letters } = from.outbox.held();
  const unsettled = new Set(
    letters.flatMap(({ alert }) => alert.incidents.map(({ source }) => source.id)),
  );
  for (const [id, watch] of from.ledger.watches) if (openIncidentOf(watch)) unsettled.add(id);
  for (const id of unsettled) {
    const subject = from.subjects.get(id);
    if (subject && !to.subjects.has(id)) to.subjects.set(id, { ...subject, isRemoved: true });
  }
}
