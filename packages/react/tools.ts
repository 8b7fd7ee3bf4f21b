import { notifyManager, QueryClient, QueryObserver, replaceEqualDeep } from "@tanstack/react-query";
import type { Tools } from "../client/index.js";

export const TOOLS: Tools = {
  QueryClient,
  QueryObserver,
  notifyManager,
  replaceEqualDeep,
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
