"use client";

import type { ReactElement } from "react";
import { DAY_MS, parseDuration, type Duration } from "../../core/shared.js";
import { useWords } from "../use-page.js";
import { TIMELINE_ENGLISH } from "./messages.js";

export const RANGES: readonly Duration[] = ["1h", "24h", "7d", "30d", "90d"];

interface RangeChoiceProps {
  range: Duration;
  ranges?: readonly Duration[];
  onChange: (range: Duration) => void;
}

export function RangeChoice({ range, ranges = RANGES, onChange }: RangeChoiceProps): ReactElement {
  const { sayFrom, duration } = useWords();
  return (
    <fieldset className="fk-choices" aria-label={sayFrom(TIMELINE_ENGLISH)("timelineRange")}>
      {ranges.map((one) => {
        const rangeMs = parseDuration(one) ?? 0;
        return (
          <button
            key={one}
            type="button"
            aria-pressed={rangeMs === parseDuration(range)}
            onClick={() => onChange(one)}
            suppressHydrationWarning
          >
            {duration(rangeMs, rangeMs > DAY_MS)}
          </button>
        );
      })}
    </fieldset>
  );
}
