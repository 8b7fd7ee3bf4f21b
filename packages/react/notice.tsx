"use client";

import type { ReactElement } from "react";
import type { Notice } from "../core/shared.js";
import { useNowMs, useWords } from "./use-page.js";

/** An owner's words, their period and their link. It takes a summary's notice, whose URL is safe. */
export function NoticeText({ notice }: { notice: Notice }): ReactElement {
  const { say, clockTime } = useWords();
  const nowMs = useNowMs();
  const { text, url, from, until } = notice;
  const period = [
    from && Date.parse(from) > nowMs && say("noticeFrom", clockTime(from, nowMs)),
    until && say("noticeUntil", clockTime(until, nowMs)),
  ].filter(Boolean);
  return (
    <span className="fk-notice">
      <bdi>{text}</bdi> <small suppressHydrationWarning>{period.join(" · ")}</small>{" "}
      {url && <a href={url}>{say("noticeLink")}</a>}
    </span>
  );
}
