"use client";

import type { ReactElement } from "react";
import type { Listing } from "../../core/shared.js";
import { useWords } from "../use-page.js";
import { TABLE_ENGLISH } from "./messages.js";

interface PagerProps extends Pick<Listing, "total" | "page" | "pageSize"> {
  /** The total in words: "132 sources". */
  totalText: string;
  onPage: (page: number) => void;
}

/** Says how long a list is and where it is cut, and turns its pages. */
export function Pager({ total, page, pageSize, totalText, onPage }: PagerProps): ReactElement {
  const { sayFrom, locale } = useWords();
  const say = sayFrom(TABLE_ENGLISH);
  const range = [(page - 1) * pageSize + 1, Math.min(total, page * pageSize)]
    .map((position) => position.toLocaleString(locale))
    .join("–");
  const steps = [
    ["tablePrevious", page - 1, page > 1],
    ["tableNext", page + 1, page * pageSize < total],
  ] as const;
  const isCut = total > pageSize;
  return (
    <div className="fk-pager">
      <output>{isCut ? `${totalText} · ${say("tableShown", range)}` : totalText}</output>
      {isCut &&
        steps.map(([name, target, exists]) => (
          <button
            key={name}
            type="button"
            className="fk-button"
            // A button that became `disabled` on the last page would drop the keyboard's focus.
            aria-disabled={!exists}
            onClick={() => exists && onPage(target)}
          >
            {say(name)}
          </button>
        ))}
    </div>
  );
}
