"use client";

import { forwardRef, useState, type HTMLAttributes, type ReactNode } from "react";
import {
  hasNews,
  updatedTexts,
  type Client,
  type DisplayState,
  type SourceVerdict,
  type Summary,
} from "../client/index.js";
import type { Notice } from "../core/shared.js";
import { Button, reloadPage } from "./button.js";
import { NoticeText } from "./notice.js";
import { toFreshnessSummary, type FreshnessSummary } from "./use-freshness.js";
import { useClient, usePage, useWords } from "./use-page.js";

export interface StaleBannerProps extends Omit<HTMLAttributes<HTMLDivElement>, "children"> {
  /** One source id or several. By default, all that the provider has. */
  sources?: string | readonly string[];
  /**
   * Adds a button that hides the banner until things get worse, another source is late or there
   * is a new notice.
   *
   * @default false
   */
  dismissible?: boolean;
  /** Draws the inside of the banner, whenever it shows. */
  children?: (freshness: FreshnessSummary & { dismiss: () => void }) => ReactNode;
}

/** The rest fold away, so that 50 late sources do not push the dashboard off the screen. */
const LISTED = 3;

const TITLES = {
  warning: "warningTitle",
  stale: "staleTitle",
  unknown: "unknownTitle",
  loading: "unknownTitle",
  "first-load": "firstLoadTitle",
  paused: "pausedTitle",
  fresh: "noticeTitle",
  reference: "noticeTitle",
} as const satisfies Record<DisplayState, string>;

const isListed = ({ hasSla, status }: SourceVerdict) => hasSla && status !== "fresh";

function hasSomethingToSay({ verdicts, reason }: Summary): boolean {
  return reason !== null || verdicts.some((verdict) => isListed(verdict) || verdict.source.notice);
}

/** How old, against what limit, whose, and what went wrong. */
function LateSource({ verdict }: { verdict: SourceVerdict }) {
  const words = useWords();
  const { source, state, isCalm, limitText, causes } = verdict;
  const [text, exactText] = updatedTexts(words, verdict).map((updated) =>
    [
      updated || (!isCalm && words.say("unknown")),
      limitText,
      source.owner && words.say("ownedBy", source.owner),
      causes.join(" "),
    ]
      .filter(Boolean)
      .join(" · "),
  );
  return (
    <li data-status={state}>
      <strong>{source.label}</strong> {/* The server's Intl data can differ from the browser's. */}
      <span suppressHydrationWarning data-exact={exactText}>
        {text}
      </span>
    </li>
  );
}

function Folded({ items, className }: { items: ReactNode[]; className?: string }) {
  const { say } = useWords();
  if (!items.length) return null;
  return (
    <>
      <ul className={className}>{items.slice(0, LISTED)}</ul>
      {items.length > LISTED && (
        <details>
          <summary>{say("more", items.length - LISTED)}</summary>
          <ul className={className}>{items.slice(LISTED)}</ul>
        </details>
      )}
    </>
  );
}

/** One outage is often announced on many sources, and is said once. */
function noticesOf({ verdicts }: Summary) {
  const notices = new Map<string, { notice: Notice; labels: string[] }>();
  for (const { notice, label } of verdicts.map((verdict) => verdict.source)) {
    if (!notice) continue;
    const key = JSON.stringify(notice);
    const same = notices.get(key) ?? { notice, labels: [] };
    same.labels.push(label);
    notices.set(key, same);
  }
  return [...notices];
}

function Explanation({ summary, onDismiss }: { summary: Summary; onDismiss?: () => void }) {
  const { say, list } = useWords();
  const { state, isBehind, verdicts, reason } = summary;
  const title = say(TITLES[state]);
  const named = (labels: string[]) =>
    labels.length > LISTED + 1
      ? [...labels.slice(0, LISTED), say("more", labels.length - LISTED)]
      : labels;
  return (
    <>
      <div className="fk-summary">
        <strong>{isBehind ? say("behind", title) : title}</strong>
        {reason && <div>{reason}</div>}
        <Folded
          items={verdicts.filter(isListed).map((verdict) => (
            <LateSource key={verdict.id} verdict={verdict} />
          ))}
        />
        <Folded
          className="fk-notices"
          items={noticesOf(summary).map(([key, { notice, labels }]) => (
            <li key={key}>
              <strong suppressHydrationWarning>{list(named(labels))}</strong>{" "}
              <NoticeText notice={notice} />
            </li>
          ))}
        />
      </div>
      <div className="fk-actions">
        {isBehind && <Button onClick={reloadPage}>{say("reload")}</Button>}
        {onDismiss && <Button onClick={onDismiss}>{say("dismiss")}</Button>}
      </div>
    </>
  );
}

/**
 * Nothing while the data is fresh. Otherwise: which sources, how old, against what limit, whose,
 * and why. It also shows owners' notices.
 *
 * ```tsx
 * <StaleBanner dismissible />
 * ```
 */
export const StaleBanner = /* @__PURE__ */ forwardRef<HTMLDivElement, StaleBannerProps>(
  function StaleBanner({ sources, dismissible, children, className, ...rest }, ref) {
    const client = useClient();
    const state = usePage(client, (page) => page.summarize(sources).state);
    // With nothing to say, it is not drawn again for each check.
    const summary = usePage(client, (page) => {
      const current = page.summarize(sources);
      return hasSomethingToSay(current) ? current : null;
    });

    // What was dismissed follows recoveries, so that a source that is late again counts as news.
    const [dismissed, setDismissed] = useState<{ client: Client; summary: Summary } | null>(null);
    if (dismissed && dismissed.summary !== summary) {
      const stays = summary && dismissed.client === client && !hasNews(dismissed.summary, summary);
      setDismissed(stays ? { client, summary } : null);
    }
    const dismiss = () => setDismissed(summary && { client, summary });
    const shown = dismissed ? null : summary;

    return (
      <div
        ref={ref}
        className={className ? `fk-banner ${className}` : "fk-banner"}
        data-status={state}
        hidden={!shown}
        {...rest}
      >
        {shown &&
          (typeof children === "function" ? (
            children({ ...toFreshnessSummary(shown, client), dismiss })
          ) : (
            <Explanation summary={shown} onDismiss={dismissible ? dismiss : undefined} />
          ))}
      </div>
    );
  },
);
