"use client";

import { createContext, useContext, useSyncExternalStore } from "react";
import type { Sources } from "./options.js";
import { createStore, type Store } from "./store.js";
import { viewOf, type Freshness } from "./view.js";

export const StoreContext = createContext<Store | undefined>(undefined);

/** The timer of all badges that have no provider. */
const loneStore = /* @__PURE__ */ createStore({}, {});

export function useProvidedStore(standsAlone?: boolean): Store {
  const store = useContext(StoreContext) ?? (standsAlone && loneStore);
  if (!store) throw new Error("freshness-kit: <FreshnessProvider> is missing");
  return store;
}

/** Renders again when `select` changes. Gives the server's copy until the page has hydrated. */
export function useLiveStore(store: Store, select: () => object | string): Store {
  return useSyncExternalStore(store.subscribe, select, () => null) ? store : store.server!;
}

/**
 * The freshness of some sources, or of all that the provider has, kept current.
 *
 * @example const { status, ageText } = useFreshness("orders");
 */
export function useFreshness(sources?: Sources): Freshness {
  const store = useProvidedStore();
  return viewOf(
    useLiveStore(store, () => store.views),
    sources,
  );
}
