"use client";

import type { ReactElement, ReactNode } from "react";
import type { SourceVerdict } from "../../client/index.js";
import type { SourceFreshness } from "../../core/shared.js";
import { BadgeButton } from "../badge-button.js";
import { lengthInWords } from "../length.js";
import { NoticeText } from "../notice.js";
import { useClient, useNowMs, useWords } from "../use-page.js";
import { TABLE_ENGLISH } from "./messages.js";

/** A column of your own. */
export interface TableColumn {
  header: string;
  cell: (source: SourceFreshness) => ReactNode;
}

export interface RowLook {
  /** Draws a source's name, such as in your router's link. By default it is the label, as text. */
  renderName?: (source: SourceFreshness) => ReactNode;
  /** Draws more under a source's name, after its causes and its notice. */
  renderNote?: (source: SourceFreshness) => ReactNode;
  /**
   * Since when a source has not been fresh, where you know better than its deadline does: an
   * unknown source has none.
   */
  sinceOf?: (source: SourceFreshness) => string | null | undefined;
  /** More columns, after the table's own. */
  columns?: readonly TableColumn[];
}

/** Since when a source has not been fresh, if that is known. */
export function notFreshSince(
  { hasSla, status, warnAt }: SourceFreshness,
  nowMs: number,
  known?: string | null,
): string | null {
  if (!hasSla || status === "fresh") return null;
  if (known && Date.parse(known) <= nowMs) return known;
  return warnAt && Date.parse(warnAt) < nowMs ? warnAt : null;
}

function Since({ source, known }: { source: SourceFreshness; known?: string | null }) {
  const words = useWords();
  const nowMs = useNowMs();
  const since = notFreshSince(source, nowMs, known);
  return (
    <td data-label={words.sayFrom(TABLE_ENGLISH)("tableSince")}>
      {since && (
        <>
          {/* The server's Intl data can differ from the browser's. */}
          <time dateTime={since} suppressHydrationWarning>
            {words.clockTime(since, nowMs)}
          </time>{" "}
          {!words.exact && (
            <small suppressHydrationWarning>
              {lengthInWords(nowMs - Date.parse(since), words)}
            </small>
          )}
        </>
      )}
    </td>
  );
}

interface RowProps extends RowLook {
  verdict: SourceVerdict;
  hasOwners: boolean;
}

export function Row({ verdict, hasOwners, ...look }: RowProps): ReactElement {
  const { id, source, state, causes, limitText } = verdict;
  const { say } = useWords();
  return (
    <tr data-source={id} data-status={state}>
      <th scope="row">
        <bdi className="fk-name">{look.renderName?.(source) ?? source.label}</bdi>
        {causes.length > 0 && <small suppressHydrationWarning>{causes.join(" ")}</small>}
        {source.notice && <NoticeText notice={source.notice} />}
        {look.renderNote?.(source)}
      </th>
      <td className="fk-verdict">
        <BadgeButton
          feed={useClient()}
          summarize={(page) => page.summarize(id)}
          look={{ compact: true }}
        />{" "}
        {limitText && <small suppressHydrationWarning>{limitText}</small>}
      </td>
      <Since source={source} known={look.sinceOf?.(source)} />
      {hasOwners && <td data-label={say("owner")}>{source.owner}</td>}
      {look.columns?.map(({ header, cell }) => (
        <td key={header} data-label={header}>
          {cell(source)}
        </td>
      ))}
    </tr>
  );
}
