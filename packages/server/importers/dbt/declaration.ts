import { MAX_DURATION_MS, parseDuration } from "../../../core/shared.js";
import { ownerName } from "../../config/imported.js";
import { isRecord } from "../../config/options.js";
import type { DbtNode, Manifest } from "./artifact.js";
import { isProse, optionsIn } from "./meta.js";

export type Options = Record<string, unknown>;

/** What a node says about its freshness. Nothing in it has been checked yet. */
export interface Declaration {
  /** Undefined where no limit is declared. */
  sla: unknown;
  owner: string | undefined;
  /** Our own source options, from `meta.freshness`. */
  options: Options;
  /** dbt's `loaded_at_field`, `loaded_at_query` and `filter`. */
  sql: { expression: unknown; query: unknown; where: unknown };
  /** What dbt's own check reports. With no field or query, it is when the table was last modified. */
  result: "newest-row" | "modified-time" | "none";
}

/** One of dbt's thresholds as our duration, which is what `meta` may hold in its place. */
function durationOf(threshold: unknown): unknown {
  if (!isRecord(threshold)) return threshold ?? null;
  const { count, period } = threshold as { count?: number; period?: string };
  if (count == null || !period) return null;
  // dbt allows a limit of zero, which any age breaches.
  return count === 0 ? "1ms" : `${count} ${period}`;
}

/** People write 9999 days for "never". */
function isEndless(duration: unknown): boolean {
  const [, count, unit] = /^(\d+) (\w+)$/.exec(String(duration)) ?? [];
  return Number(count) * (parseDuration(`1 ${unit}`) ?? NaN) > MAX_DURATION_MS;
}

/** dbt has no default for the second limit, and tests the error limit first. */
function slaOf({ warn_after, error_after }: Options): unknown {
  const given = [warn_after, error_after].map(durationOf);
  if (given.every((duration) => duration === null)) return undefined;
  const [warnAfter, staleAfter] = given.map((duration) => (isEndless(duration) ? null : duration));
  if (warnAfter === null) return staleAfter === null ? "none" : { staleAfter };
  const isErrorFirst = (parseDuration(staleAfter) ?? NaN) <= (parseDuration(warnAfter) ?? NaN);
  return isErrorFirst ? { staleAfter } : { warnAfter, staleAfter };
}

function nameOf(owner: unknown): string | undefined {
  if (Array.isArray(owner)) return nameOf(owner[0]);
  return isRecord(owner) ? (nameOf(owner.name) ?? nameOf(owner.email)) : ownerName(owner);
}

function groupOwner(node: DbtNode, manifest: Manifest): string | undefined {
  const name = node.group ?? node.config.group;
  if (!name) return undefined;
  return nameOf(manifest.groups[`group.${node.package_name}.${name}`]?.owner) ?? name;
}

export function declarationOf(node: DbtNode, manifest: Manifest): Declaration {
  const { config } = node;
  const meta = { ...node.source_meta, ...config.meta, ...node.meta };
  // `meta.freshness` takes dbt's words as well as ours.
  const { sla, owner, warn_after, error_after, ...rest } = optionsIn(meta.freshness);
  const { filter, loaded_at_field, loaded_at_query, ...options } = rest;
  // A null on the node switches off what its config may have inherited.
  const native = (node.freshness === undefined ? config.freshness : node.freshness) ?? {};
  const nativeSla = slaOf(native);
  // Some projects describe a source there ("daily"), which must not replace its thresholds.
  const ownSla = nativeSla !== undefined && isProse(sla) ? undefined : sla;
  const field = node.loaded_at_field || config.loaded_at_field;
  const query = node.loaded_at_query || config.loaded_at_query;
  const result = field || query ? "newest-row" : "modified-time";
  return {
    sla: ownSla ?? slaOf({ warn_after, error_after }) ?? nativeSla,
    owner: nameOf(owner) ?? nameOf(meta.owner) ?? groupOwner(node, manifest),
    options,
    sql: {
      expression: loaded_at_field || field,
      query: loaded_at_query || query,
      where: filter || native.filter || undefined,
    },
    result: nativeSla === undefined ? "none" : result,
  };
}
