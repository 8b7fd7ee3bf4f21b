import { MAX_DURATION_MS, MINUTE_MS, parseDuration } from "../../../core/shared.js";
import { ownerName } from "../../config/imported.js";
import { isRecord } from "../../config/options.js";
import type { DbtFreshness, DbtNode, Manifest, Threshold } from "./artifact.js";
import { isProse, optionsIn } from "./meta.js";

/** What a node says about its freshness. Nothing in it has been checked yet. */
export interface Declaration {
  /** Undefined where no limit is declared. */
  sla: unknown;
  /** Whether dbt checks this node itself, and so lists it in its results. */
  isCheckedByDbt: boolean;
  /** dbt has no column or query for it, and so reports when its table was last modified. */
  isModifiedTimeOnly: boolean;
  field: string | undefined;
  query: string | undefined;
  filter: string | undefined;
  /** Our own source options, from `meta.freshness`. */
  options: Record<string, unknown>;
  owner: string | undefined;
}

const PERIOD_MINUTES: Partial<Record<string, number>> = { minute: 1, hour: 60, day: 1440 };

interface Limit {
  text: string;
  durationMs: number;
}

/** In `meta`, a threshold may also be one of our durations. */
function limitOf(threshold: Threshold | string | null | undefined): Limit | null {
  if (typeof threshold === "string") {
    return { text: threshold, durationMs: parseDuration(threshold) ?? NaN };
  }
  if (threshold?.count == null || !threshold.period) return null;
  const { count, period } = threshold;
  const durationMs = count * (PERIOD_MINUTES[String(period).toLowerCase()] ?? NaN) * MINUTE_MS;
  // dbt allows a limit of zero, which any age breaches.
  return { text: count === 0 ? "1ms" : `${count} ${period}`, durationMs };
}

/** dbt has no default for the second limit, and tests the error limit first. */
function slaOf(freshness: DbtFreshness | null | undefined): unknown {
  const given = [limitOf(freshness?.warn_after), limitOf(freshness?.error_after)];
  if (!given.some(Boolean)) return undefined;
  // People write 9999 days for "never".
  const [warn, error] = given.map((limit) =>
    limit && limit.durationMs > MAX_DURATION_MS ? null : limit,
  );
  if (!warn) return error ? { staleAfter: error.text } : "none";
  if (error && error.durationMs <= warn.durationMs) return { staleAfter: error.text };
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
  const own = optionsIn(meta.freshness);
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
  const ownSla = nativeSla !== undefined && isProse(sla) ? undefined : sla;
  const nativeField = node.loaded_at_field || node.config?.loaded_at_field;
  const nativeQuery = node.loaded_at_query || node.config?.loaded_at_query;
  return {
    sla: ownSla ?? slaOf({ warn_after, error_after }) ?? nativeSla,
    isCheckedByDbt: nativeSla !== undefined,
    isModifiedTimeOnly: nativeSla !== undefined && !nativeField && !nativeQuery,
    field: loaded_at_field || nativeField || undefined,
    query: loaded_at_query || nativeQuery || undefined,
    filter: filter || native?.filter || undefined,
    options,
    owner: nameOf(owner) ?? nameOf(meta.owner) ?? groupOwner(node, manifest),
  };
}
