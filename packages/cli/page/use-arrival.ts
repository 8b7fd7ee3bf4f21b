import { useEffect, useRef } from "react";
import type { Address } from "./data.js";

const PARTS = ["source", "tenant", "dashboard"] as const;

type ScreenId = Pick<Address, (typeof PARTS)[number]>;

/**
 * Moves the keyboard and the view when the screen changes: back to the link that the reader left
 * by, which has the id as `data-source`, `data-tenant` or `data-dashboard`, or else to the heading.
 */
export function useArrival(now: ScreenId | undefined): void {
  const last = useRef<ScreenId>(undefined);
  useEffect(() => {
    const before = last.current;
    last.current = now;
    if (!before || !now || PARTS.every((part) => before[part] === now[part])) return;
    // The part that the last screen had and this one has not, where the reader went back up.
    const part = PARTS.find((one) => before[one] && !now[one]);
    const link =
      part &&
      document.querySelector<HTMLElement>(`a[data-${part}="${CSS.escape(before[part] ?? "")}"]`);
    (link ?? document.querySelector("h1"))?.focus({ preventScroll: true });
    if (link) link.scrollIntoView({ block: "center" });
    else scrollTo(0, 0);
  });
}
