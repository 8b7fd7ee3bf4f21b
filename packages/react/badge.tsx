"use client";

import {
  forwardRef,
  useMemo,
  useState,
  useSyncExternalStore,
  type ButtonHTMLAttributes,
  type ReactNode,
} from "react";
import type { PlainSla } from "../core/limits.js";
import { Details } from "./details.js";
import { judgeReading, nextChangeMs } from "./reading.js";
import { standaloneReading, type Timestamp } from "./standalone.js";
import { useStore } from "./use-freshness.js";
import {
  createView,
  describe,
  toFreshness,
  type Frame,
  type Freshness,
  type Sources,
} from "./view.js";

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
  /** Shorter words and no padding, for table cells and card corners. */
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
    const { sources, asOf, sla, compact, children, className, onClick, ...rest } = props;
    const standsAlone = "asOf" in props || sla !== undefined;
    const store = useStore(standsAlone);
    const own = useMemo(
      () => standsAlone && standaloneReading(asOf, sla ?? "none", store.now()),
      [standsAlone, asOf, sla, store],
    );
    const [anchor, setAnchor] = useState<HTMLButtonElement | null>(null);

    function viewIn(frame: Frame) {
      if (!own) return frame.view(sources);
      // Custom markup cannot be hydrated against another moment's, so it starts as loading.
      if (children && frame === store.serverFrame) return createView([], frame, 0, true);
      const nowMs = store.now();
      store.wakeIn(nextChangeMs(own, nowMs) - nowMs);
      return createView([judgeReading(own, nowMs)], frame, nowMs);
    }

    // A plain badge subscribes to its words alone, so that it renders only when they change.
    function select(frame: Frame) {
      if (children || anchor) return frame;
      const view = viewIn(frame);
      return `${own && frame === store.serverFrame ? "server" : ""}|${view.state}|${describe(view, frame, compact)}`;
    }
    const selected = useSyncExternalStore(
      store.subscribe,
      () => select(store.frame),
      () => select(store.serverFrame),
    );
    const frame = typeof selected !== "string" ? selected : undefined;
    let key: string | undefined, state: string | undefined, content: ReactNode;
    const view = frame && viewIn(frame);
    if (view) {
      key = "";
      state = view.state;
      content = children ? children(toFreshness(view, frame)) : describe(view, frame, compact);
    } else {
      [, key, state, content] = /(\w*)\|(\w+)\|(.*)/s.exec(selected as string) ?? [];
    }

    return (
      <>
        <button
          // A lone badge's HTML was drawn at another moment, and React does not patch what
          // differs at hydration. A new key replaces the element straight afterwards.
          key={key}
          suppressHydrationWarning
          ref={ref}
          type="button"
          className={className ? `fk-badge ${className}` : "fk-badge"}
          data-status={state}
          data-compact={compact || undefined}
          aria-haspopup="dialog"
          aria-expanded={anchor !== null}
          onClick={(event) => {
            onClick?.(event);
            if (event.defaultPrevented) return;
            // Or the browser would toggle the popover a second time.
            event.preventDefault();
            setAnchor(anchor ? null : event.currentTarget);
          }}
          {...rest}
        >
          {content}
        </button>
        {anchor && view && (
          <Details view={view} frame={frame} anchor={anchor} setAnchor={setAnchor} />
        )}
      </>
    );
  },
);
