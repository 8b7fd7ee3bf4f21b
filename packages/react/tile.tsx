"use client";

import { forwardRef, type HTMLAttributes, type ReactNode } from "react";
import { BadgeButton, TileContext } from "./badge-button.js";
import { toFreshnessSummary, type FreshnessSummary } from "./use-freshness.js";
import { useClient, usePage } from "./use-page.js";
import { useTile, type TileData } from "./use-tile.js";

export interface FreshnessTileProps
  extends TileData, Omit<HTMLAttributes<HTMLDivElement>, "children"> {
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
 * <FreshnessTile snapshot={revenue?.snapshot} onNewData={() => mutate()}>
 *   <RevenueChart rows={revenue?.data} />
 * </FreshnessTile>
 * ```
 */
export const FreshnessTile = /* @__PURE__ */ forwardRef<HTMLDivElement, FreshnessTileProps>(
  function FreshnessTile(props, ref) {
    const { badge = true, children, className, ...others } = props;
    const {
      sources: _ids,
      snapshot: _snapshot,
      onNewData: _reload,
      queryKeys: _keys,
      ...rest
    } = others;
    const client = useClient();
    const summarize = useTile(props);
    const state = usePage(client, (page) => summarize(page).state);
    const isRenderProp = typeof children === "function";
    const summary = usePage(client, (page) => (isRenderProp ? summarize(page) : null));
    const drawn = isRenderProp
      ? summary && children(toFreshnessSummary(summary, client))
      : children;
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
            <BadgeButton feed={client} summarize={summarize} look={{ compact: true }} />
          </div>
        )}
      </div>
    );
  },
);
