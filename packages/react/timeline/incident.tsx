"use client";

import type { ReactElement, ReactNode } from "react";
import { lengthInWords } from "../length.js";
import { useNowMs, useWords } from "../use-page.js";
import type { Lapse } from "./history.js";
import { TIMELINE_ENGLISH } from "./messages.js";

const LENGTHS = {
  warning: "timelineWarning",
  stale: "timelineStaleAtWorst",
  unknown: "timelineUnknown",
} as const;

/** `dir` keeps the two ends of a period apart in right-to-left text. */
function Time({ at, text }: { at: string; text: string }) {
  return (
    <time dateTime={at} dir="auto" suppressHydrationWarning>
      {text}
    </time>
  );
}

interface IncidentItemProps {
  incident: Lapse;
  /** Its source's name, in a list of several sources' incidents. */
  children?: ReactNode;
}

/** When, for how long, and why it is listed although the source may look fresh. */
export function IncidentItem({ incident, children }: IncidentItemProps): ReactElement {
  const words = useWords();
  const say = words.sayFrom(TIMELINE_ENGLISH);
  const nowMs = useNowMs();
  const { status, since, endedAt, freshSince, dashboard, upstream, isRemoved, isRough } = incident;
  const end = endedAt ?? freshSince;
  const spanMs = (end ? Date.parse(end) : nowMs) - Date.parse(since);
  const length = lengthInWords(spanMs - (incident.unobservedMs ?? 0), words);
  const start = words.clockTime(since, nowMs);
  const notes = [
    dashboard && say("timelineDashboard", dashboard),
    upstream && say("timelineUpstream", upstream),
    freshSince && say("timelineHeldOpen", words.clockTime(freshSince, nowMs)),
    isRemoved && say("timelineRemoved"),
  ].filter(Boolean);
  return (
    <li className="fk-tone fk-incident" data-status={status}>
      {children && <bdi className="fk-name">{children}</bdi>}{" "}
      {/* The server's Intl data can differ from the browser's. */}
      <strong suppressHydrationWarning>
        {say(LENGTHS[status], isRough ? say("timelineAbout", length) : length)}
      </strong>{" "}
      <span>
        <Time at={since} text={endedAt ? start : say("timelineSince", start)} />
        {endedAt && " – "}
        {endedAt && <Time at={endedAt} text={words.clockTime(endedAt, Date.parse(since))} />}{" "}
        {!endedAt && <b>{say("timelineOpen")}</b>}
      </span>{" "}
      {notes.length > 0 && <small suppressHydrationWarning>{notes.join(" ")}</small>}
    </li>
  );
}
