"use client";

import { forwardRef, useState, type HTMLAttributes, type ReactNode } from "react";
import { isWorse } from "../core/shared.js";
import { action, reloadPage } from "./action.js";
import type { Sources } from "./options.js";
import type { Store } from "./store.js";
import { useStore } from "./use-freshness.js";
import { changedSince, viewOf, type Freshness, type Judged, type View } from "./view.js";
import { ageText, clockTime, limitText, say } from "./wording.js";

export interface StaleBannerProps extends Omit<HTMLAttributes<HTMLDivElement>, "children"> {
  /** One source id or several. Default: all that the provider has. */
  sources?: Sources;
  /** Adds a button that hides the banner until things get worse or another source is late. */
  dismissible?: boolean;
  /** Draws the inside of the banner, whenever it shows. */
  children?: (freshness: Freshness & { dismiss: () => void }) => ReactNode;
}

/** The rest fold away, so that 50 late sources do not push the dashboard off the screen. */
const LISTED = 3;

/** How old, against what limit, whose, and what went wrong. */
function explainLate(store: Store, judged: Judged): string {
  const { warnAt, dueAt, businessLimitMs, owner, problem } = judged.source;
  const age = ageText(store, judged);
  const limitMs = businessLimitMs ?? (age && Date.parse(warnAt!) - judged.asOfMs!);
  return [
    age ? say(store, "updated", age) : say(store, "unknown"),
    !dueAt &&
      limitMs &&
      say(
        store,
        businessLimitMs ? "businessLimit" : "limit",
        limitText(store, limitMs, !businessLimitMs),
      ),
    owner && say(store, "ownedBy", owner),
    // After a failed check, or with newer data waiting, the load may well have arrived.
    problem
      ? say(store, problem.reason, problem.meaning)
      : dueAt && !judged.isBehind && say(store, "missed", clockTime(store, dueAt)),
  ]
    .filter(Boolean)
    .join(" · ");
}

/**
 * Nothing while the data is fresh. Otherwise: which sources, how old, against what limit, whose.
 *
 * @example <StaleBanner dismissible />
 */
export const StaleBanner = forwardRef<HTMLDivElement, StaleBannerProps>(function StaleBanner(
  { sources, dismissible, children, className = "", ...rest },
  ref,
) {
  const store = useStore();
  const view = viewOf(store, sources);

  // The dismissed view follows recoveries, so that a source that is late again counts as news.
  const [dismissed, setDismissed] = useState<View>();
  if (dismissed && dismissed !== view) {
    setDismissed(changedSince(dismissed, view, isWorse) ? undefined : view);
  }
  const dismiss = () => setDismissed(view);

  const late = view.ranked.filter((source) => source.hasSla && source.status !== "fresh");
  const isShown = !dismissed && (view.ranked[0] ? late[0] : !view.isLoading);
  const title = say(store, `${view.status as "stale"}Title`);
  const list = (some: Judged[]) => (
    <ul>
      {some.map((judged) => (
        <li key={judged.id} data-status={judged.status}>
          <strong>{judged.source.label}</strong>{" "}
          {/* The server's Intl data can differ from the browser's. */}
          <span suppressHydrationWarning>{explainLate(store, judged)}</span>
        </li>
      ))}
    </ul>
  );

  return (
    <div
      ref={ref}
      className={`fk-banner ${className}`}
      data-status={view.state}
      hidden={!isShown}
      {...rest}
    >
      {isShown &&
        (children ? (
          children({ ...view, dismiss })
        ) : (
          <>
            <div className="fk-summary">
              <strong>{view.isBehind ? say(store, "behind", title) : title}</strong>
              {list(late.slice(0, LISTED))}
              {late[LISTED] && (
                <details>
                  <summary>{say(store, "more", `${late.length - LISTED}`)}</summary>
                  {list(late.slice(LISTED))}
                </details>
              )}
            </div>
            <div className="fk-actions">
              {view.isBehind && action(store, "reload", reloadPage)}
              {dismissible && action(store, "dismiss", dismiss)}
            </div>
          </>
        ))}
    </div>
  );
});
