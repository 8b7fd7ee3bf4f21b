"use client";

import { forwardRef, useState, type HTMLAttributes, type ReactNode } from "react";
import {
  hasNews,
  joined,
  LISTED,
  type Client,
  type DisplayState,
  type SourceVerdict,
  type Summary,
} from "../client/index.js";
import { groupBy, type SourceId } from "../core/shared.js";
import { Button, reloadPage } from "./button.js";
import { NoticeText } from "./notice.js";
import { toFreshnessSummary, type FreshnessSummary } from "./use-freshness.js";
import { useClient, usePage, useWords } from "./use-page.js";

export interface StaleBannerProps extends Omit<HTMLAttributes<HTMLDivElement>, "children"> {
  /** One source id or several. By default, all that the provider has. */
  sources?: SourceId | readonly SourceId[];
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

/** Waiting for a first load is no news, until it has come and the page lacks it. */
const isNews = (one: SourceVerdict) =>
  isListed(one) && (one.state !== "first-load" || one.isBehind);

function hasSomethingToSay({ verdicts, reason }: Summary): boolean {
  return reason !== null || verdicts.some((one) => isNews(one) || one.source.notice);
}

type Alike = [SourceVerdict, ...SourceVerdict[]];

interface LineProps {
  verdicts: SourceVerdict[];
  state?: DisplayState;
  children: ReactNode;
}

function Line({ verdicts, state, children }: LineProps) {
  const { list, firstOf } = useWords();
  const names = list(firstOf(verdicts.map((verdict) => verdict.source.label)));
  return (
    <li data-status={state}>
      {/* The server's Intl data can differ from the browser's. */}
      <strong suppressHydrationWarning>{names}</strong> {children}
    </li>
  );
}

/** What went wrong with some sources. Of a single one, also how old, against what limit and whose. */
function LateSources({ verdicts, causes }: { verdicts: Alike; causes: string[] }) {
  const { say } = useWords();
  const [{ source, state, age, limitText }] = verdicts;
  if (verdicts.length > 1) {
    return (
      <Line verdicts={verdicts} state={state}>
        {causes.join(" ") || say("unknown")}
      </Line>
    );
  }
  const [text, exactText] = [age.text, age.exactText].map((updated) =>
    joined(
      updated,
      source.failedAt && say("syncFailed"),
      limitText,
      source.owner && say("ownedBy", source.owner),
    ),
  );
  return (
    <Line verdicts={verdicts} state={state}>
      {causes.length > 0 && <em suppressHydrationWarning>{causes.join(" ")} </em>}
      <span suppressHydrationWarning className="fk-age" data-exact={exactText}>
        {text}
      </span>
    </Line>
  );
}

/** Sources that have one problem. Where more is to be said of some, they are listed below it. */
function OneProblem({ verdicts }: { verdicts: Alike }) {
  const [{ causes }] = verdicts;
  const lines = groupBy(verdicts, (one) => (one.status === "stale" ? one : one.causes.join()));
  if (lines.length === 1) return <LateSources verdicts={verdicts} causes={causes} />;
  const items = lines.map((alike) => (
    <LateSources key={alike[0].id} verdicts={alike} causes={alike[0].causes.slice(1)} />
  ));
  return (
    <li data-status="unknown">
      {causes[0]} <Folded items={items} />
    </li>
  );
}

/** Causes come before their effects. Each problem is said once, and each source has one line. */
function linesOf({ verdicts }: Summary): ReactNode[] {
  const listed = verdicts
    .filter(isListed)
    .sort((a, b) => Number(!!a.source.upstream) - Number(!!b.source.upstream));
  return groupBy(listed, (one) => (one.source.problem ? one.causes[0] : one)).map((alike) => (
    <OneProblem key={alike[0].id} verdicts={alike} />
  ));
}

/** One outage is often announced on many sources, and is said once. */
function noticesOf({ verdicts }: Summary): ReactNode[] {
  return groupBy(verdicts, (one) => JSON.stringify(one.source.notice)).flatMap((same) => {
    const { id, notice } = same[0].source;
    if (!notice) return [];
    return (
      <Line key={id} verdicts={same}>
        <NoticeText notice={notice} />
      </Line>
    );
  });
}

/** So that 50 late sources do not push the dashboard off the screen. One line is never folded. */
function Folded({ items, className }: { items: ReactNode[]; className?: string }) {
  const { say } = useWords();
  const folded = items.length > LISTED + 1 ? items.slice(LISTED) : [];
  return (
    <>
      {items.length > 0 && (
        <ul className={className}>{items.slice(0, items.length - folded.length)}</ul>
      )}
      {folded.length > 0 && (
        <details>
          <summary>{say("more", folded.length)}</summary>
          <ul className={className}>{folded}</ul>
        </details>
      )}
    </>
  );
}

function Explanation({ summary, onDismiss }: { summary: Summary; onDismiss?: () => void }) {
  const { say } = useWords();
  const { state, verdicts, reason } = summary;
  const behind = verdicts.find((verdict) => verdict.isBehind);
  const title = say(TITLES[state]);
  return (
    <>
      <div className="fk-summary">
        <strong>{behind ? say(behind.behindKey, title) : title}</strong>
        {reason && <div>{reason}</div>}
        <Folded items={linesOf(summary)} />
        <Folded className="fk-notices" items={noticesOf(summary)} />
      </div>
      <div className="fk-actions">
        {behind && <Button onClick={reloadPage}>{say("reload")}</Button>}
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
