import type { FreshnessSnapshot, Status } from "./snapshot.js";
import { verdictOf, worstFirst, type Verdict } from "./status.js";

/** `calm` is a source that awaits its first load or is paused. One with no SLA is only in `all`. */
export type TableFilter = "all" | "not-fresh" | "calm" | Status;

/** In the order of their buttons. */
export const TABLE_FILTERS: readonly TableFilter[] = [
  "all",
  "not-fresh",
  "stale",
  "unknown",
  "warning",
  "calm",
  "fresh",
];

/** What a table of sources is asked to show. */
export interface TableQuery {
  /** Words that must all be in a source's id or label, in any case. */
  search: string;
  show: TableFilter;
  /** An owner's exact name, or null for anyone's. */
  owner: string | null;
  /** The first is 1. */
  page: number;
}

/** One page of what a query found. Plain JSON, so that a server can make it. */
export interface Listing {
  /** The tenant of the snapshot that it was made from. */
  tenant?: string | null | undefined;
  /** When the first source that it counts as fresh turns late. The table then hides the counts. */
  freshUntil?: string | undefined;
  /** The sources on this page, worst first. */
  ids: string[];
  /** How many match, on all pages. */
  total: number;
  /** The page that was asked for, or the last one where there are fewer. */
  page: number;
  pageSize: number;
  /** How many each filter would find, with the same search and owner. */
  counts: Record<TableFilter, number>;
  /** The owners of all sources, whether they match or not. */
  owners: string[];
}

export interface Listable extends Verdict {
  label: string;
  owner: string | null;
}

export const DEFAULT_PAGE_SIZE = 25;

/** A query as it may come from an address: what is missing or unusable takes its default. */
export function completeQuery(given: { [Key in keyof TableQuery]?: unknown } = {}): TableQuery {
  const page = Math.floor(Number(given.page));
  return {
    search: typeof given.search === "string" ? given.search : "",
    show: TABLE_FILTERS.find((filter) => filter === given.show) ?? "all",
    owner: typeof given.owner === "string" && given.owner ? given.owner : null,
    page: page >= 1 ? page : 1,
  };
}

function filtersOf({ hasSla, status, isCalm }: Verdict): TableFilter[] {
  if (!hasSla) return ["all"];
  if (status === "fresh") return ["all", "fresh"];
  return ["all", "not-fresh", isCalm && status === "unknown" ? "calm" : status];
}

export function countByFilter(verdicts: readonly Verdict[]): Listing["counts"] {
  const counts = { all: 0, "not-fresh": 0, stale: 0, unknown: 0, warning: 0, calm: 0, fresh: 0 };
  for (const verdict of verdicts) for (const filter of filtersOf(verdict)) counts[filter]++;
  return counts;
}

/** Those that match the search and the owner, whatever their status. */
export function matching<Item extends Listable>(items: readonly Item[], query: TableQuery): Item[] {
  const words = query.search.toLowerCase().split(/\s+/);
  return items.filter(({ id, label, owner }) => {
    const text = `${id} ${label}`.toLowerCase();
    return (query.owner ?? owner) === owner && words.every((word) => text.includes(word));
  });
}

export function listingOf(
  items: readonly Listable[],
  query: TableQuery,
  pageSize = DEFAULT_PAGE_SIZE,
): Listing {
  const found = matching(items, query);
  const shown = found.filter((item) => filtersOf(item).includes(query.show)).sort(worstFirst);
  const page = Math.max(1, Math.min(query.page, Math.ceil(shown.length / pageSize)));
  return {
    ids: shown.slice((page - 1) * pageSize, page * pageSize).map(({ id }) => id),
    total: shown.length,
    page,
    pageSize,
    counts: countByFilter(found),
    owners: [...new Set(items.flatMap(({ owner }) => owner ?? []))].sort(),
  };
}

/**
 * Filters, counts and pages a snapshot as `<FreshnessTable>` does, for its `listing` prop. By
 * default a page has 25 sources.
 *
 * @example listSources(await freshness.load(), { show: "not-fresh", owner: "finance", page: 2 })
 */
export function listSources(
  { sources, tenant }: FreshnessSnapshot,
  query: Partial<TableQuery> = {},
  pageSize: number = DEFAULT_PAGE_SIZE,
): Listing {
  if (!Number.isInteger(pageSize) || pageSize < 1) {
    throw new Error(`pageSize: cannot use ${pageSize}; try a whole number such as 25`);
  }
  const items = sources.map((source) => ({ ...source, ...verdictOf(source) }));
  const [freshUntil] = sources
    .flatMap(({ status, warnAt }) => (status === "fresh" && warnAt) || [])
    .sort();
  return { tenant, freshUntil, ...listingOf(items, completeQuery(query), pageSize) };
}
