"use client";

import { useEffect, useRef, type ReactElement } from "react";
import {
  lateGroupsOf,
  type Feed,
  type Moment,
  type SourceVerdict,
  type Summary,
} from "../client/index.js";
import { Button, reloadPage } from "./button.js";
import { NoticeText } from "./notice.js";
import { usePage } from "./use-page.js";

function SourceDetails({ verdict, page }: { verdict: SourceVerdict; page: Moment }) {
  const { source, state, label, causes } = verdict;
  const { asOf, dueAt } = source;
  const period = source.asOfMonth ?? source.asOfDay;
  const { words, nowMs } = page;
  const { say } = words;
  const time = (at?: string | null) => at && words.clockTime(at, nowMs);
  const syncedAt = source.lastSyncAt ?? source.syncedAt;
  const facts = [
    [say("asOf"), period ? words.exactTime(period) : time(asOf)],
    [say(syncedAt ? "syncedAt" : "lastLoadedAt"), time(syncedAt ?? source.lastLoadedAt)],
    [say("failedAt"), time(source.failedAt)],
    [say("dueAt"), Date.parse(dueAt ?? "") > nowMs && time(dueAt)],
    [say("owner"), source.owner],
    ...lateGroupsOf(source, nowMs).map((group) => [
      group.key || say("unnamedGroup"),
      time(group.asOf) ?? "–",
    ]),
  ];
  const isNewerWaiting = verdict.isOutdated && !verdict.isBehind;
  return (
    <span className="fk-source" data-status={state}>
      <strong>{source.label}</strong>{" "}
      <b>{isNewerWaiting ? say("behind", label.text) : label.text}</b>
      <br />
      {causes.length > 0 && (
        <em>
          {causes.join(" ")}
          <br />
        </em>
      )}
      {source.notice && <NoticeText notice={source.notice} />}
      {facts.map(
        ([name, value], index) =>
          value && (
            <span key={index} className="fk-fact">
              <span>{name}</span> {value}
              <br />
            </span>
          ),
      )}
    </span>
  );
}

/** Escape closes the details, and so do a press and the focus outside them. */
const CLOSERS = ["keydown", "pointerdown", "focusin"];

interface DetailsProps<Fed extends Moment> {
  feed: Feed<Fed>;
  summarize: (page: Fed) => Summary;
  anchor: HTMLButtonElement;
  setAnchor: (anchor: null) => void;
}

/**
 * A native popover, so no card can clip it. It is made of spans because a badge may sit in a
 * paragraph; the breaks serve unstyled pages.
 */
export function Details<Fed extends Moment>(props: DetailsProps<Fed>): ReactElement {
  const { feed, summarize, anchor, setAnchor } = props;
  const page = usePage(feed, (current) => current);
  const { words, nowMs } = page;
  const { verdicts, sources, reason, label } = summarize(page);
  const [measuredAt = null] = sources.flatMap((source) => source.measuredAt ?? []).sort();
  const checked = words.age({ asOf: measuredAt }, nowMs);
  const ref = useRef<HTMLSpanElement>(null);
  const dialogRef = useRef<HTMLSpanElement>(null);

  // After every render, since the browser hides a popover whose row moves in a list.
  useEffect(() => {
    const popover = ref.current;
    // jsdom has no popovers.
    if (!popover?.showPopover || popover.matches(":popover-open")) return;
    // Not in JSX, where React 18 and 19 spell this attribute differently.
    popover.popover = "manual";
    popover.showPopover({ source: anchor });
    dialogRef.current?.focus();
  });

  useEffect(() => {
    function close(event: Event) {
      if ("key" in event) {
        if (event.key !== "Escape") return;
        // A dialog around the badge would close too. Radix listens on the document, after the window.
        event.preventDefault();
        event.stopPropagation();
        anchor.focus();
      } else if (event.composedPath().some((one) => one === ref.current || one === anchor)) return;
      setAnchor(null);
    }
    const view = anchor.ownerDocument.defaultView;
    for (const type of CLOSERS) view?.addEventListener(type, close, true);
    return () => CLOSERS.forEach((type) => view?.removeEventListener(type, close, true));
  }, [anchor, setAnchor]);

  return (
    <span ref={ref} className="fk-details">
      {/* Where the popover itself has the focus, WebKit's Tab skips all that is in it. */}
      <span
        ref={dialogRef}
        // oxlint-disable-next-line jsx-a11y/prefer-tag-over-role
        role="dialog"
        aria-label={words.say("details")}
        // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls
        tabIndex={0}
      >
        {verdicts.map((verdict) => (
          <SourceDetails key={verdict.id} verdict={verdict} page={page} />
        ))}
        {!verdicts.length && (
          <span className="fk-source" data-status={label.state}>
            <b>{label.text}</b> {reason && <em>{reason}</em>}
          </span>
        )}
        <span className="fk-actions">
          {checked && (
            <small>
              {words.say("measuredAt")} {checked}
            </small>
          )}
          {verdicts.some((verdict) => verdict.isOutdated) && (
            <Button onClick={reloadPage}>{words.say("reload")}</Button>
          )}
          {feed.polls && <Button onClick={feed.refresh}>{words.say("refresh")}</Button>}
        </span>
      </span>
    </span>
  );
}
