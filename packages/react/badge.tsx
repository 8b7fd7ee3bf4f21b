"use client";

import { forwardRef, useContext } from "react";
import type { Sources } from "../client/index.js";
import type { PlainSla } from "../core/shared.js";
import { BadgeButton, TileContext, type BadgeLook } from "./badge-button.js";
import { LoneBadge } from "./lone-badge.js";
import { ClientContext, requireClient } from "./use-page.js";

export interface FreshnessBadgeProps extends BadgeLook {
  /** One source id or several; the worst decides. By default, its tile's data or the page's. */
  sources?: Sources;
  /**
   * The newest record, for a badge that stands alone: a `Date`, an epoch or ISO 8601 text. Text
   * without a zone is UTC. A missing, unreadable or future time is unknown.
   */
  asOf?: Date | string | number | null;
  /**
   * The limit for `asOf`, such as `"2h"`. With `"none"`, the badge shows the age and no verdict.
   *
   * @default "none"
   */
  sla?: PlainSla;
}

/**
 * Says how old the data is, and opens the details of each source.
 *
 * ```tsx
 * <FreshnessBadge sources="orders" />
 * <FreshnessBadge asChild><Badge variant="outline" /></FreshnessBadge>
 * <FreshnessBadge asOf={row.updatedAt} sla="2h" />
 * ```
 */
export const FreshnessBadge = /* @__PURE__ */ forwardRef<HTMLButtonElement, FreshnessBadgeProps>(
  function FreshnessBadge(props, ref) {
    const { sources, asOf, sla, ...look } = props;
    const standsAlone = "asOf" in props || sla !== undefined;
    const client = useContext(ClientContext);
    const ofTile = useContext(TileContext);
    if (standsAlone)
      return (
        <LoneBadge sources={sources} asOf={asOf} sla={sla ?? "none"} look={look} buttonRef={ref} />
      );
    return (
      <BadgeButton
        feed={requireClient(client)}
        summarize={ofTile && !sources ? ofTile : (page) => page.summarize(sources)}
        look={look}
        buttonRef={ref}
      />
    );
  },
);
