"use client";

import { createContext, useContext, useSyncExternalStore } from "react";
import type { Client, Feed, Ids, Moment, Summary, Words } from "../client/index.js";

export const ClientContext = /* @__PURE__ */ createContext<Client | undefined>(undefined);

export function requireClient(client: Client | undefined): Client {
  if (!client) throw new Error("<FreshnessProvider> is missing");
  return client;
}

export function useClient(): Client {
  return requireClient(useContext(ClientContext));
}

/** Something on a feed's page. The component is drawn again when that is another object. */
export function usePage<Page extends Moment, Value>(
  feed: Feed<Page>,
  select: (page: Page) => Value,
): Value {
  return useSyncExternalStore(
    feed.subscribe,
    () => select(feed.getPage()),
    () => select(feed.serverPage),
  );
}

export function useSummary(sources?: Ids): Summary {
  return usePage(useClient(), (page) => page.summarize(sources));
}

export function useWords(): Words {
  return usePage(useClient(), (page) => page.words);
}

/** The server's clock at the last tick. */
export function useNowMs(): number {
  return usePage(useClient(), (page) => page.nowMs);
}
