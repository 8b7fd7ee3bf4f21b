import type {
  notifyManager,
  QueryClient,
  QueryObserver,
  replaceEqualDeep,
} from "@tanstack/react-query";

/** The browser's tab. */
export interface Tab {
  isHidden: () => boolean;
  /** Calls `listener` when the tab is shown, hidden or focused, until the result is called. */
  onWake: (listener: () => void) => () => void;
}

/**
 * What a client is given by its binding. TanStack Query is among it because only the framework's
 * own package of it is a peer, and importing that here would import the framework.
 */
export interface Tools extends Tab {
  QueryClient: typeof QueryClient;
  QueryObserver: typeof QueryObserver;
  notifyManager: typeof notifyManager;
  replaceEqualDeep: typeof replaceEqualDeep;
}
