"use client";

import { useContext, useEffect, useMemo, type ReactElement, type Ref } from "react";
import { createLoneFeed, createLoneSource, type Feed } from "../client/index.js";
import type { PlainSla } from "../core/shared.js";
import { BadgeButton, type BadgeLook } from "./badge-button.js";
import { TAB } from "./tab.js";
import { useMistake } from "./use-mistake.js";
import { ClientContext, usePage } from "./use-page.js";

/** The timer and the words of all badges that have no provider. */
const LONE_FEED = /* @__PURE__ */ createLoneFeed(TAB);

interface LoneBadgeProps {
  /** Only to say that it cannot be used. */
  sources: unknown;
  asOf: unknown;
  sla: PlainSla;
  look: BadgeLook;
  buttonRef: Ref<HTMLButtonElement>;
}

/** A badge that was given its own time and limit. */
export function LoneBadge({ sources, asOf, sla, look, buttonRef }: LoneBadgeProps): ReactElement {
  const feed: Feed = useContext(ClientContext) ?? LONE_FEED;
  const { reading, mistake, summarize } = useMemo(() => createLoneSource(asOf, sla), [asOf, sla]);
  useMistake(sources ? "sources: cannot go with asOf or sla; remove either" : mistake);
  useEffect(() => feed.addDeadlines(reading), [feed, reading]);

  // Its HTML was drawn at another moment. React leaves what differs at hydration as it is, so a
  // new key replaces the element straight afterwards.
  const isHydrated = usePage(feed, (page) => page !== feed.serverPage);
  return (
    <BadgeButton
      key={String(isHydrated)}
      feed={feed}
      summarize={(page) => summarize(page.words, feed.nowMs())}
      look={
        isHydrated || typeof look.children !== "function"
          ? look
          : { ...look, asChild: false, children: undefined }
      }
      buttonRef={buttonRef}
    />
  );
}
