import type { Observer } from "../../server/observer.js";
import type { Notifier } from "../alert.js";
import { digest } from "../digest.js";

/** A notifier in one place of the options. */
export interface Route {
  /** Survives a restart and a new order, and holds no secret. */
  key: string;
  /** Such as `owners.data-eng.0`, for the log. */
  path: string;
  /** Null under `notify`. */
  owner: string | null;
  notifier: Notifier;
}

export interface Routes {
  /** Those of the options. */
  notifiers: readonly Route[];
  /** The same, and the one to `onError` where there is no `notify`. */
  byKey: ReadonlyMap<string, Route>;
  keysOf(owner: string | null): string[];
}

/** Stored deliveries carry it, so it never changes. */
function keyOf(path: string, name: string, namesakes: number): string {
  return digest([path, name, namesakes], 12);
}

/** Of the route to `onError`, for an owner who has no notifier. */
export const LOG_KEY = keyOf("notify", "log", -1);

function routesOf(owner: string | null, notifiers: readonly Notifier[]): Route[] {
  const path = owner === null ? "notify" : `owners.${owner}`;
  const names: string[] = [];
  return notifiers.map((notifier, at) => {
    const name = notifier.id ?? (notifier.name || String(notifier));
    const namesakes = names.filter((earlier) => earlier === name).length;
    names.push(name);
    return { key: keyOf(path, name, namesakes), path: `${path}.${at}`, owner, notifier };
  });
}

export function createRoutes(
  { report }: Observer,
  notify: readonly Notifier[],
  owners: Record<string, readonly Notifier[]>,
): Routes {
  const log: Notifier = ({ text, source }) => report(text, { source: source.id, reason: null });
  const rest =
    notify.length > 0
      ? routesOf(null, notify)
      : [{ key: LOG_KEY, path: "onError", owner: null, notifier: log }];
  const byOwner = new Map<string | null, Route[]>();
  for (const [owner, notifiers] of Object.entries(owners)) {
    if (notifiers.length > 0) byOwner.set(owner, routesOf(owner, notifiers));
  }
  const all = [rest, ...byOwner.values()].flat();
  return {
    notifiers: all.filter(({ key }) => key !== LOG_KEY),
    byKey: new Map(all.map((route) => [route.key, route])),
    keysOf: (owner) => (byOwner.get(owner) ?? rest).map(({ key }) => key),
  };
}
