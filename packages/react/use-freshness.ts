"use client";

import { createContext, useContext, useSyncExternalStore } from "react";
import type { Sources } from "./options.js";
import { createStore, type Store } from "./store.js";
import { viewOf, type Freshness } from "./view.js";

export const StoreContext = createContext<Store | undefined>(undefined);

/** The timer of all badges that have no provider. */
const loneStore = /* @__PURE__ */ createStore({}, {});

/**
 * The provider's store, or the server's copy of it until the page has hydrated.
 * Renders again when `select` changes, which by default is on every tick.
 */
export function useStore(
  select = (store: Store): object | string => store.views,
  standsAlone?: boolean,
): Store {
  const store = useContext(StoreContext) ?? (standsAlone && loneStore);
  if (!store) throw new Error("<FreshnessProvider> is missing");
  const isHydrated = useSyncExternalStore(
    store.subscribe,
    () => select(store),
    () => null,
  );
  return isHydrated ? store : store.server!;
}

/**
 * The freshness of some sources, or of all that the provider has, kept current.
 *
 * @example const { status, ageText } = useFreshness("orders");
 */
export function useFreshness(sources?: Sources): Freshness {
  return viewOf(useStore(), sources);
}
