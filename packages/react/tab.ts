import type { Tab } from "../client/index.js";

export const TAB: Tab = {
  isHidden: () => document.hidden,
  // Not TanStack Query's focus manager, which some apps turn off.
  onWake(listener) {
    document.addEventListener("visibilitychange", listener);
    window.addEventListener("focus", listener);
    return () => {
      document.removeEventListener("visibilitychange", listener);
      window.removeEventListener("focus", listener);
    };
  },
};
