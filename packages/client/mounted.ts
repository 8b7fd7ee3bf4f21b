import { append } from "../core/shared.js";
import { isAwaitingSnapshot, isWanting, type Held, type Holding, type Part } from "./holding.js";
import { describesData } from "./reading.js";
import type { State } from "./state.js";

export function sourcesOf({ provider, latest }: State, part: Part): string[] {
  return part.sources ?? provider.part.sources ?? [...(latest?.keys() ?? [])];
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
 * All the data on the page, by source id. The provider has some of its own where a plain tile draws
 * it, where it has an `onNewData` that does not only serve the snapshots of its tiles, and where
 * nothing else draws a source.
 */
export function mountedData(state: State): Map<string, Held[]> {
  const { provider, plainTiles, queries } = state;
  const { snapshot, onNewData } = provider.part;
  const mounted = heldBelowProvider(state);
  const plainIds = new Set(plainTiles.flatMap((part) => sourcesOf(state, part)));
  for (const id of sourcesOf(state, provider.part)) {
    if (!state.latest?.has(id)) continue;
    const others = mounted.get(id) ?? [];
    const held = heldBy(state, provider, id);
    if (plainIds.has(id) && !queries.has(id)) {
      if (onNewData || held.reading) append(mounted, id, held);
    } else if (onNewData) {
      if (snapshot || !others.some(({ part }) => part && !part.onNewData))
        append(mounted, id, held);
    } else if (held.reading && others.every(isAwaitingSnapshot)) {
      append(mounted, id, { ...held, reading: provider.lastDrawn?.get(id) ?? held.reading });
    }
  }
  return mounted;
}

/**
 * Where nothing else reloads the provider's data, it is as new as its tagged queries. What its tiles
 * last drew is kept too, so that the page does not look old while they give way to spinners.
 */
export function withProviderCaughtUp(state: State): State {
  const { provider } = state;
  if (provider.part.onNewData) return state;
  const readings = new Map(provider.readings);
  const lastDrawn = new Map(provider.lastDrawn);
  for (const [id, helds] of heldBelowProvider(state)) {
    const latest = state.latest?.get(id);
    if (latest && describesData(latest) && !helds.some((held) => isWanting(held, latest))) {
      lastDrawn.set(id, latest);
      if (state.queries.has(id)) readings.set(id, latest);
    }
  }
  return { ...state, provider: { ...provider, readings, lastDrawn } };
}
