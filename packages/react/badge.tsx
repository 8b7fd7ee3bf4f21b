"use client";

import { forwardRef, useState, type ButtonHTMLAttributes, type ReactNode } from "react";
import type { PlainSla } from "../core/shared.js";
import { details } from "./details.js";
import type { Sources } from "./options.js";
import { standaloneReading, type Timestamp } from "./standalone.js";
import type { Store } from "./store.js";
import { useStore } from "./use-freshness.js";
import { createView, describe, judgeReading, viewOf, type Freshness } from "./view.js";

export interface FreshnessBadgeProps extends Omit<
  ButtonHTMLAttributes<HTMLButtonElement>,
  "children"
> {
  /** One source id or several. Default: all that the provider has. */
  sources?: Sources;
  /**
   * The newest record, for a badge that stands alone: a `Date`, an epoch number or ISO 8601 text.
   * Text without a zone is UTC. A missing, unreadable or future time is unknown.
   */
  asOf?: Timestamp;
  /** The limit for `asOf`, such as `"2h"`. Default: `"none"`, which shows the age and no verdict. */
  sla?: PlainSla;
  /** Leaves out "Updated", for table cells and card corners. */
  compact?: boolean;
  /** Draws the inside of the badge in place of its text. */
  children?: (freshness: Freshness) => ReactNode;
}

/**
 * Says how old the data is, and opens the details of each source.
 *
 * @example <FreshnessBadge sources="orders" />
 * @example <FreshnessBadge asOf={row.updatedAt} sla="2h" />
 */
export const FreshnessBadge = forwardRef<HTMLButtonElement, FreshnessBadgeProps>(
  function FreshnessBadge(props, ref) {
    const { sources, asOf, sla, compact, children, className = "", onClick, ...rest } = props;
    const standsAlone = "asOf" in props || sla !== undefined;
    const own = standsAlone && standaloneReading(asOf, sla ?? "none");
    const [anchor, setAnchor] = useState<HTMLButtonElement | null>(null);

    const viewIn = (store: Store) =>
      own ? createView(store, [judgeReading(store, own)]) : viewOf(store, sources);
    const store = useStore((live) => {
      const view = viewIn(live);
      // A plain, closed badge renders only when its words change.
      return children || anchor ? live.views : (view.text ??= view.state + describe(live, view));
    }, standsAlone);
    const view = viewIn(store);
    // A lone badge's HTML was drawn at another moment. React leaves what differs at hydration as it
    // is, so a new key replaces the element straight afterwards.
    const mayDiffer = standsAlone && !store.server;

    return (
      <>
        <button
          key={+mayDiffer}
          suppressHydrationWarning
          ref={ref}
          type="button"
          className={`fk-badge ${className}`}
          data-status={view.state}
          aria-expanded={Boolean(anchor)}
          onClick={(event) => {
            onClick?.(event);
            if (!event.defaultPrevented) setAnchor(anchor ? null : event.currentTarget);
            // Or the browser would toggle the popover a second time.
            event.preventDefault();
          }}
          {...rest}
        >
          {children && !mayDiffer ? children(view) : describe(store, view, compact)}
        </button>
        {anchor && details(store, view, anchor, setAnchor)}
      </>
    );
  },
);
