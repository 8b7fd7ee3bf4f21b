import * as v from "valibot";
import { isRecord, keyed, show } from "../config/options.js";
import type { SourceOptions } from "../config/source-options.js";
import { malformed, ownerName } from "./imported.js";

// A wrong dependsOn stops an app at start-up. In what others wrote, it makes one source unknown.

type Sources = ReadonlyMap<string, unknown>;

const WHERE = "The dependsOn of this source";

export const besideOption = v.optional(keyed("give the other sources, by id"));

export function isPerTenant(source: unknown): boolean {
  if (!isRecord(source)) return false;
  const { tenantColumn, tenantSetting, perTenant, table, database } = source;
  const hasFunction = typeof table === "function" || typeof database === "function";
  return Boolean(tenantColumn || tenantSetting || perTenant) || hasFunction;
}

function upstreamOf(source: unknown): string[] {
  return isRecord(source) && Array.isArray(source.dependsOn) ? source.dependsOn : [];
}

/** The sources that are in a cycle or downstream of one: all that no order of building reaches. */
function behindCycles(all: Sources): Set<string> {
  const waitingFor = new Map<string, number>();
  const downstream = new Map([...all.keys()].map((id): [string, string[]] => [id, []]));
  for (const [id, source] of all) {
    const upstream = upstreamOf(source).filter((other) => all.has(other));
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

/** Those of the imported sources whose `dependsOn` cannot be followed, each as an unknown source. */
export function brokenDependents(
  importedIds: Iterable<string>,
  all: Sources,
): Map<string, SourceOptions> {
  const cyclic = behindCycles(all);
  const broken = new Map<string, SourceOptions>();
  for (const id of importedIds) {
    const source = all.get(id);
    if (!isRecord(source)) continue;
    const upstream = upstreamOf(source);
    const missing = upstream.find((other) => !all.has(other));
    const perTenant = !isPerTenant(source) && upstream.find((one) => isPerTenant(all.get(one)));
    const cause =
      (missing !== undefined && `${show(missing)} is not a source; correct the name`) ||
      (perTenant && `${show(perTenant)} is per tenant, and this source is shared; drop it`) ||
      (cyclic.has(id) && "it leads into a cycle; take one link out");
    if (cause) broken.set(id, malformed(WHERE, cause, ownerName(source.owner)));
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
