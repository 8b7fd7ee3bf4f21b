import * as v from "valibot";
import { isRecord, keyed, show } from "../config/options.js";
import type { SourceOptions } from "../config/source-options.js";
import { malformed, ownerName } from "./imported.js";

// A wrong dependsOn or syncedBy stops an app at start-up. In what others wrote, it makes one source unknown.

type Sources = ReadonlyMap<string, unknown>;

export const besideOption = v.optional(keyed("give the other sources, by id"));

export function isPerTenant(source: unknown): boolean {
  if (!isRecord(source)) return false;
  const { tenantColumn, tenantSetting, perTenant, table, database } = source;
  const hasFunction = typeof table === "function" || typeof database === "function";
  return Boolean(tenantColumn || tenantSetting || perTenant) || hasFunction;
}

/** The ids that a source's `dependsOn` and `syncedBy` name. */
export function linksOf(source: unknown): string[] {
  if (!isRecord(source)) return [];
  return [source.dependsOn, source.syncedBy].flat().filter((id) => typeof id === "string");
}

function faultOfLink(
  source: Record<string, unknown>,
  id: string,
  all: Sources,
): string | undefined {
  if (!all.has(id)) return `${show(id)} is not a source; correct the name`;
  if (isPerTenant(all.get(id)) === isPerTenant(source)) return undefined;
  if (!isPerTenant(source)) return `${show(id)} is per tenant, and this source is shared; drop it`;
  if (id === source.syncedBy)
    return `${show(id)} is shared, and this source is per tenant; drop it`;
  return undefined;
}

/** The sources that are in a cycle or downstream of one: all that no order of building reaches. */
function behindCycles(all: Sources): Set<string> {
  const waitingFor = new Map<string, number>();
  const downstream = new Map([...all.keys()].map((id): [string, string[]] => [id, []]));
  for (const [id, source] of all) {
    const upstream = linksOf(source).filter((other) => all.has(other));
    waitingFor.set(id, upstream.length);
    for (const other of upstream) downstream.get(other)?.push(id);
  }
  const built = [...all.keys()].filter((id) => waitingFor.get(id) === 0);
  // An array's iterator also visits what is added on the way.
  for (const id of built) {
    waitingFor.delete(id);
    for (const next of downstream.get(id) ?? []) {
      const left = (waitingFor.get(next) ?? 0) - 1;
      waitingFor.set(next, left);
      if (left === 0) built.push(next);
    }
  }
  return new Set(waitingFor.keys());
}

/** Those of the imported sources whose links cannot be followed, each as an unknown source. */
export function brokenDependents(
  importedIds: Iterable<string>,
  all: Sources,
): Map<string, SourceOptions> {
  const cyclic = behindCycles(all);
  const broken = new Map<string, SourceOptions>();
  for (const id of importedIds) {
    const source = all.get(id);
    if (!isRecord(source)) continue;
    const links = linksOf(source);
    const faulty = links.find((other) => faultOfLink(source, other, all));
    const cause = faulty
      ? faultOfLink(source, faulty, all)
      : cyclic.has(id) && "it leads into a cycle; take one link out";
    const key = source.syncedBy === (faulty ?? links[0]) ? "syncedBy" : "dependsOn";
    if (cause)
      broken.set(id, malformed(`The ${key} of this source`, cause, ownerName(source.owner)));
  }
  return broken;
}

/** Imported sources that are safe to define, alone or with the sources `beside` them. */
export function withSoundDependencies(
  imported: Record<string, SourceOptions>,
  beside: Record<string, unknown> = {},
): Record<string, SourceOptions> {
  const all = new Map([...Object.entries(imported), ...Object.entries(beside)]);
  return { ...imported, ...Object.fromEntries(brokenDependents(Object.keys(imported), all)) };
}
