"use client";

import { createContext, useContext, useSyncExternalStore } from "react";
import { createStore, type Store } from "./store.js";
import { toFreshness, type Frame, type Freshness, type Sources } from "./view.js";

export const StoreContext = createContext<Store | undefined>(undefined);

/** The timer of all badges that have no provider. */
let loneStore: Store | undefined;
const getLoneStore = () => (loneStore ??= createStore({}));

export function useStore(standsAlone?: boolean): Store {
  const store = useContext(StoreContext) ?? (standsAlone && getLoneStore());
  if (!store) throw new Error("freshness-kit: wrap the page in <FreshnessProvider>");
  return store;
}

/** Renders again on every tick and answer. */
export function useFrame(): Frame {
  const store = useStore();
  return useSyncExternalStore(
    store.subscribe,
    () => store.frame,
    () => store.serverFrame,
  );
}

/**
 * The freshness of some sources, or of all that the provider has, kept current.
 *
 * @example const { status, ageText } = useFreshness("orders");
 */
export function useFreshness(sources?: Sources): Freshness {
  const frame = useFrame();
  return toFreshness(frame.view(sources), frame);
}
