"use client";

import { hashKey, matchQuery, type QueryKey } from "@tanstack/react-query";
import { forwardRef, useEffect, type HTMLAttributes, type ReactNode } from "react";
import { idsOf, type Page } from "../client/index.js";
import { BadgeButton, TileContext, useDrawn } from "./badge-button.js";
import type { FreshnessSummary } from "./use-freshness.js";
import { useMistake } from "./use-mistake.js";
import { useClient, usePage } from "./use-page.js";

export interface FreshnessTileProps extends Omit<HTMLAttributes<HTMLDivElement>, "children"> {
  /** The sources that the tile draws: one id or several. By default, all that the provider has. */
  sources?: string | readonly string[];
  /**
   * The keys of the TanStack queries that the tile draws, or their first parts, such as
   * `[["revenue"]]`. They are fetched again when `sources` change, and the tile speaks of their
   * data alone. By default it speaks of all the page's data from these sources.
   */
  queryKeys?: readonly QueryKey[];
  /**
   * With `false`, the tile draws no badge. Put a `<FreshnessBadge />` inside it, where you want it.
   *
   * @default true
   */
  badge?: boolean;
  /** A chart or a card, or a function that draws one from the tile's own freshness. */
  children?: ReactNode | ((freshness: FreshnessSummary) => ReactNode);
}

const UNMARKED = ["fresh", "reference", "loading"];

/**
 * Wraps a chart or a card, gives it a badge, and outlines it when its data is late or unknown. It
 * never hides or disables what it holds.
 *
 * ```tsx
 * <FreshnessTile sources="orders" queryKeys={[["revenue"]]}>
 *   <RevenueChart />
 * </FreshnessTile>
 * ```
 */
export const FreshnessTile = /* @__PURE__ */ forwardRef<HTMLDivElement, FreshnessTileProps>(
  function FreshnessTile({ sources, queryKeys, badge = true, children, className, ...rest }, ref) {
    const client = useClient();
    const areKeys = Array.isArray(queryKeys) && queryKeys.every(Array.isArray);
    useMistake(
      queryKeys == null || areKeys
        ? null
        : 'queryKeys: cannot use this value; try a list of keys, such as [["revenue"]]',
    );

    const name = areKeys ? hashKey(queryKeys) : undefined;
    const summarize = (page: Page) => page.summarize(sources, name);
    const state = usePage(client, (page) => summarize(page).state);
    // As text, so that a list that is written inline does not tie the queries anew at each render.
    const ids = usePage(client, (page) =>
      JSON.stringify(idsOf(sources ?? page.summarize().sources.map((source) => source.id))),
    );

    useEffect(() => {
      if (!name || !queryKeys) return;
      return client.addTie({
        name,
        sources: JSON.parse(ids) as string[],
        matches: (query) => queryKeys.some((queryKey) => matchQuery({ queryKey }, query)),
      });
      // oxlint-disable-next-line react/exhaustive-deps -- `name` stands for `queryKeys`
    }, [client, name, ids]);

    const drawn = useDrawn(client, summarize, children);
    return (
      <div
        ref={ref}
        className={className ? `fk-tile ${className}` : "fk-tile"}
        data-status={state}
        data-marked={UNMARKED.includes(state) ? undefined : ""}
        {...rest}
      >
        <TileContext.Provider value={summarize}>{drawn}</TileContext.Provider>
        {badge && (
          <div className="fk-mark">
            <BadgeButton client={client} summarize={summarize} look={{ compact: true }} />
          </div>
        )}
      </div>
    );
  },
);
