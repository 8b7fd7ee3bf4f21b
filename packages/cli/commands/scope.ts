import { show, suggest } from "../../server/config/options.js";
import type { Scope } from "../../server/index.js";
import type { Observer } from "../../server/observer.js";
import { UsageError } from "../host.js";

export interface ScopeFlags {
  config?: string;
  dashboard?: string;
  tenant?: string;
  json?: boolean;
}

function requireKnown(noun: string, id: string, known: ReadonlyMap<string, unknown>): void {
  if (known.has(id)) return;
  const advice = known.size > 0 ? suggest(id, [...known.keys()]) : "the config has none";
  throw new UsageError(`${show(id)} is not a ${noun}; ${advice}`);
}

/** The scope that a command's arguments name. A name that is not configured is a usage error. */
export function scopeOf(observer: Observer, names: string[], flags: ScopeFlags): Scope {
  const { dashboard, tenant } = flags;
  if (tenant !== undefined && observer.select({ sources: [], tenant }).tenant === null) {
    throw new UsageError(`--tenant cannot read ${show(tenant)}; give 1 to 200 characters`);
  }
  const whose = tenant === undefined ? {} : { tenant };
  const sources = names.flatMap((list) => list.split(",")).map((id) => id.trim());
  if (dashboard !== undefined) {
    if (sources.length > 0) throw new UsageError("name some sources or a --dashboard, not both");
    requireKnown("dashboard", dashboard, observer.dashboards);
    return { dashboard, ...whose };
  }
  for (const id of sources) requireKnown("source", id, observer.sources);
  return sources.length > 0 ? { sources, ...whose } : whose;
}

/** For a command that changes one source. */
export function requireOneSource(observer: Observer, command: string, id: string): void {
  if (id.includes(",")) throw new UsageError(`${command} takes one source; run it once for each`);
  requireKnown("source", id, observer.sources);
}
