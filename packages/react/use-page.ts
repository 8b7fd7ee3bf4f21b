"use client";

import { createContext, useContext, useSyncExternalStore } from "react";
import type { Client, Ids, Page, Summary, Words } from "../client/index.js";

export const ClientContext = createContext<Client | undefined>(undefined);

export function requireClient(client: Client | undefined): Client {
  if (!client) throw new Error("<FreshnessProvider> is missing");
  return client;
}

export function useClient(): Client {
  return requireClient(useContext(ClientContext));
}

/** A part of a client's page. The component is drawn again when that part is another object. */
export function usePage<Part>(client: Client, select: (page: Page) => Part): Part {
  return useSyncExternalStore(
    client.subscribe,
    () => select(client.getPage()),
    () => select(client.serverPage),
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
