import { ownerName } from "../imported.js";
import { isRecord } from "../../config/options.js";
import type { DbtFreshness, DbtNode, Manifest, Threshold } from "./artifact.js";

/** What a node says about its freshness. Nothing in it has been checked yet. */
export interface Declaration {
  /** Undefined where no limit is declared. */
  sla: unknown;
  /** Whether dbt checks this node itself, and so lists it in its results. */
  isCheckedByDbt: boolean;
  field: string | undefined;
  query: string | undefined;
  filter: string | undefined;
  /** Our own source options, from `meta.freshness`. */
  options: Record<string, unknown>;
  owner: string | undefined;
}

const PERIOD_MINUTES: Partial<Record<string, number>> = { minute: 1, hour: 60, day: 1440 };

function limitOf(
  threshold: Threshold | null | undefined,
): { text: string; minutes: number } | null {
  if (threshold?.count == null || !threshold.period) return null;
  const { count, period } = threshold;
  const minutes = count * (PERIOD_MINUTES[period.toLowerCase()] ?? NaN);
  // dbt allows a limit of zero, which any age breaches.
  return { text: count === 0 ? "1ms" : `${count} ${period}`, minutes };
}

/** dbt has no default for the second limit, and tests the error limit first. */
function slaOf(freshness: DbtFreshness | null | undefined): unknown {
  const warn = limitOf(freshness?.warn_after);
  const error = limitOf(freshness?.error_after);
  if (!warn) return error ? { staleAfter: error.text } : undefined;
  if (error && error.minutes <= warn.minutes) return { staleAfter: error.text };
  return { warnAfter: warn.text, staleAfter: error?.text ?? null };
}

function nameOf(owner: unknown): string | undefined {
  if (Array.isArray(owner)) return nameOf(owner[0]);
  return isRecord(owner) ? (nameOf(owner.name) ?? nameOf(owner.email)) : ownerName(owner);
}

function groupOwner(node: DbtNode, manifest: Manifest): string | undefined {
  const name = node.group ?? node.config?.group;
  if (!name) return undefined;
  return nameOf(manifest.groups?.[`group.${node.package_name}.${name}`]?.owner) ?? name;
}

export function declarationOf(node: DbtNode, manifest: Manifest): Declaration {
  const meta = { ...node.source_meta, ...node.config?.meta, ...node.meta };
  const own = isRecord(meta.freshness) ? meta.freshness : { sla: meta.freshness ?? undefined };
  // `meta.freshness` takes dbt's words as well as ours.
  const {
    sla,
    owner,
    warn_after,
    error_after,
    filter,
    loaded_at_field,
    loaded_at_query,
    ...options
  } = own as DbtFreshness &
    Pick<DbtNode, "loaded_at_field" | "loaded_at_query"> &
    Record<string, unknown>;
  // A null on the node switches off what its config may have inherited.
  const native = node.freshness === undefined ? node.config?.freshness : node.freshness;
  const nativeSla = slaOf(native);
  // Some projects describe a source there ("daily"), which must not replace its thresholds.
  const isProse =
    nativeSla !== undefined &&
    typeof meta.freshness === "string" &&
    !/^\s*(\d|none\s*$)/i.test(meta.freshness);
  return {
    sla: (isProse ? undefined : sla) ?? slaOf({ warn_after, error_after }) ?? nativeSla,
    isCheckedByDbt: nativeSla !== undefined,
    field: loaded_at_field || node.loaded_at_field || node.config?.loaded_at_field || undefined,
    query: loaded_at_query || node.loaded_at_query || node.config?.loaded_at_query || undefined,
    filter: filter || native?.filter || undefined,
    options,
    owner: nameOf(owner) ?? nameOf(meta.owner) ?? groupOwner(node, manifest),
  };
}
