"use client";

import type { ReactElement, Ref } from "react";
import { TABLE_FILTERS, type Listing, type TableQuery } from "../../core/shared.js";
import { useWords } from "../use-page.js";
import { TABLE_ENGLISH } from "./messages.js";

const NAMES = {
  all: "tableAll",
  "not-fresh": "tableNotFresh",
  stale: "tableStale",
  unknown: "tableUnknown",
  warning: "tableWarning",
  calm: "tableCalm",
  fresh: "tableFresh",
} as const;

interface FiltersProps {
  query: TableQuery;
  /** Null where they are not known to hold. */
  counts: Listing["counts"] | null;
  owners: string[];
  searchRef: Ref<HTMLInputElement>;
  onChange: (change: Partial<TableQuery>) => void;
}

export function Filters({
  query,
  counts,
  owners,
  searchRef,
  onChange,
}: FiltersProps): ReactElement {
  const words = useWords();
  const say = words.sayFrom(TABLE_ENGLISH);
  const filters = TABLE_FILTERS.filter(
    (filter) => filter !== "calm" || query.show === filter || counts?.calm,
  );
  // A link may name an owner who has no source here, and the control must still say so.
  const choices = [...new Set([...owners, query.owner ?? []].flat())];
  return (
    <div className="fk-filters">
      <fieldset className="fk-choices" aria-label={say("tableStatus")}>
        {filters.map((show) => (
          <button
            key={show}
            type="button"
            className="fk-tone"
            data-status={show}
            aria-pressed={query.show === show}
            onClick={() => onChange({ show })}
          >
            {say(NAMES[show])} {counts && <b>{counts[show].toLocaleString(words.locale)}</b>}
          </button>
        ))}
      </fieldset>
      <input
        ref={searchRef}
        type="search"
        aria-label={say("tableSearch")}
        placeholder={say("tableSearch")}
        value={query.search}
        onChange={({ target }) => onChange({ search: target.value })}
      />
      {choices.length > 0 && (
        <select
          aria-label={words.say("owner")}
          value={query.owner ?? ""}
          onChange={({ target }) => onChange({ owner: target.value || null })}
        >
          <option value="">{say("tableAnyOwner")}</option>
          {choices.map((owner) => (
            <option key={owner} value={owner}>
              {owner}
            </option>
          ))}
        </select>
      )}
    </div>
  );
}
