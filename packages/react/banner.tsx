"use client";

import { forwardRef, useState, type HTMLAttributes, type ReactNode } from "react";
import { isWorse } from "../core/status.js";
import { ReloadButton } from "./details.js";
import type { Judged } from "./reading.js";
import { useFrame } from "./use-freshness.js";
import {
  sortWorstFirst,
  toFreshness,
  type Frame,
  type Freshness,
  type Sources,
  type View,
} from "./view.js";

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

const isLate = ({ hasSla, status }: Judged) => hasSla && status !== "fresh";

function hasWorsened(view: View, before: View): boolean {
  const statuses = new Map(before.judged.map(({ id, status }) => [id, status]));
  return view.judged.some(
    (source) => source.hasSla && isWorse(source.status, statuses.get(source.id) ?? "fresh"),
  );
}

/** How old, against what limit, whose, and what went wrong. */
function explainLate(judged: Judged, frame: Frame): string {
  const { say, nowMs } = frame;
  const { source, asOfMs, warnAtMs } = judged;
  const { dueAt, businessLimitMs, owner, problem } = source;
  const age = frame.age(judged, nowMs);
  const limitMs = businessLimitMs ?? (asOfMs && warnAtMs && warnAtMs - asOfMs);
  return [
    age && say("updated", age),
    !dueAt &&
      limitMs &&
      say(businessLimitMs ? "businessLimit" : "limit", frame.duration(limitMs, !businessLimitMs)),
    owner && say("ownedBy", owner),
    problem && frame.explain(problem),
    // After a failed check, or with newer data waiting, the load may well have arrived.
    dueAt && !problem && !judged.isBehind && say("missed", frame.clockTime(dueAt, nowMs)),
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
  { sources, dismissible, children, className, ...rest },
  ref,
) {
  const frame = useFrame();
  const { say } = frame;
  const view = frame.view(sources);
  const { state, shown, isBehind } = view;

  // The dismissed view follows recoveries, so that a source that is late again counts as news.
  const [dismissed, setDismissed] = useState<View>();
  if (dismissed && dismissed !== view)
    setDismissed(hasWorsened(view, dismissed) ? undefined : view);
  const dismiss = () => setDismissed(view);

  const late = sortWorstFirst(view.judged.filter(isLate));
  const isShown = !dismissed && (shown ? late.length > 0 : state === "unknown");
  const list = (some: Judged[]) => (
    <ul>
      {some.map((judged) => (
        <li key={judged.id} data-status={judged.status}>
          <strong>{judged.source.label}</strong>{" "}
          {/* The server's Intl data can differ from the browser's. */}
          <span suppressHydrationWarning>{explainLate(judged, frame)}</span>
        </li>
      ))}
    </ul>
  );

  return (
    <div
      ref={ref}
      className={className ? `fk-banner ${className}` : "fk-banner"}
      data-status={state}
      hidden={!isShown}
      {...rest}
    >
      {isShown &&
        (children?.({ ...toFreshness(view, frame), dismiss }) ?? (
          <>
            <div className="fk-summary">
              <strong className="fk-title">
                {say(shown?.isBehind ? "behindTitle" : `${state as "stale"}Title`)}
              </strong>
              {list(late.slice(0, LISTED))}
              {late.length > LISTED && (
                <details>
                  <summary>{say("more", String(late.length - LISTED))}</summary>
                  {list(late.slice(LISTED))}
                </details>
              )}
            </div>
            <div className="fk-actions">
              {isBehind && <ReloadButton say={say} />}
              {dismissible && (
                <button type="button" className="fk-action" onClick={dismiss}>
                  {say("dismiss")}
                </button>
              )}
            </div>
          </>
        ))}
    </div>
  );
});
