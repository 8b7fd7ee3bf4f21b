"use client";

import { forwardRef, useRef, useState, type HTMLAttributes } from "react";
import {
  completeQuery,
  DEFAULT_PAGE_SIZE,
  listingOf,
  TABLE_FILTERS,
  type Listing,
  type TableQuery,
  type SourceId,
} from "../../core/shared.js";
import { useMistake } from "../use-mistake.js";
import { useClient, usePage, useSummary, useWords } from "../use-page.js";
import { Filters } from "./filters.js";
import { TABLE_ENGLISH } from "./messages.js";
import { Pager } from "./pager.js";
import { Row, type RowLook } from "./row.js";

export interface FreshnessTableProps
  extends RowLook, Omit<HTMLAttributes<HTMLDivElement>, "children"> {
  /** One source id or several. By default, all that the provider has. */
  sources?: SourceId | readonly SourceId[];
  /** The search, filters and page, where you keep them, such as in the address. */
  query?: Partial<TableQuery>;
  /** What the table starts with, where it keeps them itself: `{ show: "not-fresh" }`. */
  defaultQuery?: Partial<TableQuery>;
  /** Called with the whole query when the reader changes a part of it. */
  onQueryChange?: (query: TableQuery) => void;
  /**
   * How many sources a page has.
   *
   * @default 25
   */
  pageSize?: number;
  /**
   * What `listSources` gave on your server for `query`. The table then filters and counts nothing
   * itself, and the provider needs only the sources on this page.
   */
  listing?: Listing;
}

function useQuery(props: Pick<FreshnessTableProps, "query" | "defaultQuery" | "onQueryChange">) {
  const client = useClient();
  const tenant = usePage(client, (page) => page.tenant);
  // What was typed in one workspace may name its data, so it stays behind with it.
  const [own, setOwn] = useState<{ tenant: string | undefined; query: TableQuery }>();
  const kept = own && own.tenant === tenant ? own.query : props.defaultQuery;
  const given = props.query ?? kept ?? {};
  const query = completeQuery(given);
  useMistake(
    (given.show ?? query.show) === query.show
      ? null
      : `show: cannot use "${given.show}"; try one of ${TABLE_FILTERS.join(", ")}`,
  );
  function change(part: Partial<TableQuery>) {
    const next = { ...query, page: 1, ...part };
    setOwn({ tenant, query: next });
    props.onQueryChange?.(next);
  }
  return [query, change] as const;
}

function useListing(props: FreshnessTableProps, query: TableQuery) {
  const { sources, listing: given, pageSize = DEFAULT_PAGE_SIZE } = props;
  const client = useClient();
  const tenant = usePage(client, (page) => page.tenant);
  // A server's count of fresh sources is no evidence past a deadline, or once that server is gone.
  const isOutdated = usePage(
    client,
    ({ isDown, nowMs }) => isDown || nowMs > Date.parse(given?.freshUntil ?? ""),
  );
  const isPageSize = Number.isInteger(pageSize) && pageSize > 0;
  useMistake(isPageSize ? null : `pageSize: cannot use "${pageSize}"; try 25`);

  // During a navigation, a listing can still be the last workspace's.
  const served = given && (given.tenant ?? undefined) === tenant ? given : undefined;
  const summary = useSummary(served?.ids ?? sources);
  const listing =
    served ??
    listingOf(
      summary.verdicts.map((verdict) => ({
        ...verdict.source,
        ...verdict,
        label: verdict.source.label,
      })),
      query,
      isPageSize ? pageSize : DEFAULT_PAGE_SIZE,
    );
  const byId = new Map(summary.verdicts.map((verdict) => [verdict.id, verdict]));
  return {
    listing,
    summary,
    rows: listing.ids.flatMap((id) => byId.get(id) ?? []),
    counts: summary.isLoading || (served && isOutdated) ? null : listing.counts,
  };
}

/**
 * Lists sources, worst first, with search, filters and paging.
 *
 * ```tsx
 * <FreshnessTable defaultQuery={{ show: "not-fresh" }} />
 * ```
 */
export const FreshnessTable = /* @__PURE__ */ forwardRef<HTMLDivElement, FreshnessTableProps>(
  function FreshnessTable(props, ref) {
    const { sources, pageSize, listing: given, ...others } = props;
    const { query: asked, defaultQuery, onQueryChange, ...look } = others;
    const { renderName, renderNote, sinceOf, columns, className, ...rest } = look;
    const words = useWords();
    const say = words.sayFrom(TABLE_ENGLISH);
    const [query, change] = useQuery({ query: asked, defaultQuery, onQueryChange });
    const { listing, summary, rows, counts } = useListing(
      { sources, pageSize, listing: given },
      query,
    );
    const hasOwners = listing.owners.length > 0;
    const isFiltered = query.search !== "" || query.show !== "all" || query.owner !== null;
    const searchRef = useRef<HTMLInputElement>(null);
    const headers = [
      say("tableSource"),
      say("tableStatus"),
      say("tableSince"),
      ...(hasOwners ? [words.say("owner")] : []),
      ...(columns ?? []).map(({ header }) => header),
    ];

    function clear() {
      change(completeQuery());
      // The button goes with the message that it is in.
      searchRef.current?.focus();
    }

    return (
      <div ref={ref} className={className ? `fk-table ${className}` : "fk-table"} {...rest}>
        <Filters
          query={query}
          counts={counts}
          owners={listing.owners}
          searchRef={searchRef}
          onChange={change}
        />
        {rows.length > 0 ? (
          <table aria-label={say("tableTitle")}>
            <thead>
              <tr>
                {headers.map((header) => (
                  <th key={header} scope="col">
                    {header}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody>
              {rows.map((verdict) => (
                <Row
                  key={verdict.id}
                  verdict={verdict}
                  hasOwners={hasOwners}
                  {...{ renderName, renderNote, sinceOf, columns }}
                />
              ))}
            </tbody>
          </table>
        ) : isFiltered && !summary.isLoading ? (
          <p className="fk-empty">
            {say("tableNoMatch")}{" "}
            <button type="button" className="fk-button" onClick={clear}>
              {say("tableClear")}
            </button>
          </p>
        ) : (
          <p className="fk-empty">{summary.reason ?? summary.label.text}</p>
        )}
        <Pager
          {...listing}
          totalText={summary.isLoading ? "" : say("tableCount", listing.total)}
          onPage={(page) => change({ page })}
        />
      </div>
    );
  },
);
