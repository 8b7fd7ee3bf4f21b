import { append } from "../core/shared.js";
import { isWanting, type Held, type Holding, type Part } from "./holding.js";
import { describesData } from "./reading.js";
import type { State } from "./state.js";

export function sourcesOf({ page, latest }: State, part: Part): string[] {
  return part.sources ?? page.part.sources ?? [...(latest?.keys() ?? [])];
}

/** A snapshot of another tenant, or one that lacks the source, is no evidence and never will be. */
export function heldBy(state: State, { part, readings, hasFailed }: Holding, id: string): Held {
  const { snapshot, isUnreadable } = part;
  const isTenantKnown = state.latest || state.tenant !== undefined;
  const isForeign = isTenantKnown && (snapshot?.tenant ?? state.tenant) !== state.tenant;
  const reading = isForeign ? undefined : readings.get(id);
  return { part, reading, hasFailed: hasFailed || isUnreadable || (snapshot && !reading) };
}

/** What tiles and tagged queries hold, by source id. */
function heldBelowProvider(state: State): Map<string, Held[]> {
  const mounted = new Map([...state.queries].map(([id, queries]) => [id, [...queries]]));
  for (const holding of state.tiles.values()) {
    for (const id of sourcesOf(state, holding.part))
      append(mounted, id, heldBy(state, holding, id));
  }
  return mounted;
}

/**
 * All the data on the page, by source id. The provider has some of its own where nothing else draws
 * a source, and where it has an `onNewData`, unless that only serves the snapshots of its tiles.
 */
export function mountedData(state: State): Map<string, Held[]> {
  const { page } = state;
  const { snapshot, onNewData } = page.part;
  const mounted = heldBelowProvider(state);
  for (const id of sourcesOf(state, page.part)) {
    const others = mounted.get(id);
    const servesTiles = !snapshot && others?.some(({ part }) => part && !part.onNewData);
    const held = heldBy(state, page, id);
    const isOwn = onNewData ? !servesTiles : !others && held.reading;
    if (isOwn && state.latest?.has(id)) append(mounted, id, held);
  }
  return mounted;
}

/** Where nothing else reloads the page's data, it is as new as its tiles and queries. */
export function withPageCaughtUp(state: State): State {
  const { page } = state;
  if (page.part.onNewData) return state;
  const readings = new Map(page.readings);
  for (const [id, helds] of heldBelowProvider(state)) {
    const latest = state.latest?.get(id);
    if (latest && describesData(latest) && !helds.some((held) => isWanting(held, latest))) {
      readings.set(id, latest);
    }
  }
  return { ...state, page: { ...page, readings } };
}
