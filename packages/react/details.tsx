"use client";

import { useEffect, useRef, type ReactElement } from "react";
import type { Client, Page, SourceVerdict, Summary, Words } from "../client/index.js";
import { Button, reloadPage } from "./button.js";
import { NoticeText } from "./notice.js";
import { usePage } from "./use-page.js";

function SourceDetails({ verdict, words }: { verdict: SourceVerdict; words: Words }) {
  const { source, state, label, causes } = verdict;
  const time = (at: string | null) => at && words.exactTime(at);
  const facts = [
    ["asOf", time(source.asOfDay ?? source.asOf)],
    ["lastLoadedAt", time(source.lastLoadedAt)],
    ["measuredAt", time(source.measuredAt)],
    ["dueAt", time(source.dueAt ?? source.warnAt)],
    ["owner", source.owner],
  ] as const;
  const isNewerWaiting = verdict.isOutdated && !verdict.isBehind;
  return (
    <span className="fk-source" data-status={state}>
      <strong>{source.label}</strong>{" "}
      <b>{isNewerWaiting ? words.say("behind", label.text) : label.text}</b>
      <br />
      {causes.length > 0 && (
        <em>
          {causes.join(" ")}
          <br />
        </em>
      )}
      {source.notice && <NoticeText notice={source.notice} />}
      {facts.map(
        ([name, value]) =>
          value && (
            <span key={name} className="fk-fact">
              <span>{words.say(name)}</span> {value}
              <br />
            </span>
          ),
      )}
    </span>
  );
}

interface DetailsProps {
  client: Client;
  summarize: (page: Page) => Summary;
  anchor: HTMLButtonElement;
  setAnchor: (anchor: null) => void;
}

/**
 * A native popover, so no card can clip it and the browser handles Escape and outside clicks.
 * It is made of spans because a badge may sit in a paragraph; the breaks serve unstyled pages.
 */
export function Details({ client, summarize, anchor, setAnchor }: DetailsProps): ReactElement {
  const { verdicts, reason, label } = usePage(client, summarize);
  const words = usePage(client, (page) => page.words);
  const ref = useRef<HTMLSpanElement>(null);
  const dialogRef = useRef<HTMLSpanElement>(null);

  useEffect(() => {
    const popover = ref.current;
    if (!popover) return;
    // Not in JSX, where React 18 and 19 spell these attributes differently.
    popover.popover = "auto";
    popover.ontoggle = (event) => event.newState === "closed" && setAnchor(null);
    // oxlint-disable-next-line react/immutability -- a DOM node's attribute, which React does not set
    anchor.popoverTargetElement = popover;
    // jsdom has no popovers.
    popover.showPopover?.({ source: anchor });
    dialogRef.current?.focus();

    // Left open, they would cover the control that the keyboard has moved on to.
    const closeIfLeft = (event: FocusEvent) => {
      const path = event.composedPath();
      if (!path.includes(popover) && !path.includes(anchor)) setAnchor(null);
    };
    document.addEventListener("focusin", closeIfLeft);
    return () => document.removeEventListener("focusin", closeIfLeft);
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
          <SourceDetails key={verdict.id} verdict={verdict} words={words} />
        ))}
        {!verdicts.length && (
          <span className="fk-source" data-status={label.state}>
            <b>{label.text}</b> {reason && <em>{reason}</em>}
          </span>
        )}
        <span className="fk-actions">
          {verdicts.some((verdict) => verdict.isOutdated) && (
            <Button onClick={reloadPage}>{words.say("reload")}</Button>
          )}
          {client.polls && <Button onClick={client.refresh}>{words.say("refresh")}</Button>}
        </span>
      </span>
    </span>
  );
}
