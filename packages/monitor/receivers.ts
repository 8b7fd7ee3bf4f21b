import type { Runtime } from "../server/shared.js";
import { digest, type Alert, type Notifier } from "./alert.js";
import type { Letter } from "./outbox.js";
import type { Subject } from "./subject.js";

/** A notifier in one place of the options. */
export interface Receiver {
  /** Survives a restart and a new order, and holds no secret. */
  key: string;
  /** Such as `owners.data-eng.0`, for the log. */
  path: string;
  notifier: Notifier;
}

export interface Receivers {
  all: Receiver[];
  ofOwner(owner: string | null): Receiver[];
  /** None for the alert of another app on the same store. */
  ofAlert(alert: Alert): Receiver[];
  /** A letter whose receiver is gone, as after a new webhook URL, goes to the one in its place. */
  ofLetter(letter: Letter): Receiver | undefined;
}

function receiversAt(path: string, notifiers: readonly Notifier[]): Receiver[] {
  const names = notifiers.map((notifier) => notifier.id ?? (notifier.name || String(notifier)));
  return notifiers.map((notifier, at) => {
    const namesakes = names.slice(0, at).filter((name) => name === names[at]).length;
    return { key: digest([path, names[at], namesakes], 12), path: `${path}.${at}`, notifier };
  });
}

export function createReceivers(
  { report }: Runtime,
  subjects: ReadonlyMap<string, Subject>,
  notify: readonly Notifier[],
  owners: Record<string, readonly Notifier[]>,
): Receivers {
  const log: Notifier = ({ text, source }) => report(text, { source: source.id, reason: null });
  const rest = receiversAt("notify", notify.length > 0 ? notify : [log]);
  const byOwner = new Map<string | null, Receiver[]>();
  for (const [owner, notifiers] of Object.entries(owners)) {
    if (notifiers.length > 0) byOwner.set(owner, receiversAt(`owners.${owner}`, notifiers));
  }
  const ofOwner = (owner: string | null): Receiver[] => byOwner.get(owner) ?? rest;

  function ofAlert({ incidents }: Alert): Receiver[] {
    const ours = incidents.find(({ source }) => subjects.has(source.id));
    return ours ? ofOwner(subjects.get(ours.source.id)!.slot.source.owner) : [];
  }

  return {
    all: [rest, ...byOwner.values()].flat(),
    ofOwner,
    ofAlert,
    ofLetter({ alert, to, recipients }) {
      const current = ofAlert(alert);
      const same = current.find(({ key }) => key === to);
      if (same) return same;
      const gone = recipients.filter((old) => !current.some(({ key }) => key === old));
      return current.filter(({ key }) => !recipients.includes(key))[gone.indexOf(to)];
    },
  };
}
