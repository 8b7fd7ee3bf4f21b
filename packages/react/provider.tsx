"use client";

import {
  notifyManager,
  QueryClient,
  QueryClientContext,
  QueryObserver,
  replaceEqualDeep,
} from "@tanstack/react-query";
import {
  useContext,
  useEffect,
  useReducer,
  useState,
  type ReactElement,
  type ReactNode,
} from "react";
import { createClient, readSettings, type ClientOptions } from "../client/index.js";
import { startAnnouncing } from "./announcer.js";
import type { Messages } from "./messages.js";
import { TAB } from "./tab.js";
import { useBeforePaint } from "./use-before-paint.js";
import { useMistake } from "./use-mistake.js";
import { TilesChangedContext } from "./use-own-data.js";
import { ClientContext } from "./use-page.js";

const TOOLS = { ...TAB, QueryClient, QueryObserver, notifyManager, replaceEqualDeep };

export interface FreshnessProviderProps extends ClientOptions {
  /** Replacements for any string, problems included. */
  messages?: Messages;
  children?: ReactNode;
}

/**
 * Ages a snapshot and polls for new ones, with one query and one timer however many badges.
 *
 * ```tsx
 * <FreshnessProvider snapshot={snapshot} endpoint="/api/freshness">…</FreshnessProvider>
 * ```
 */
export function FreshnessProvider({ children, ...options }: FreshnessProviderProps): ReactElement {
  const settings = readSettings(options);
  const appClient = useContext(QueryClientContext);

  // Another scope, account or tenant gets a new client before anything is drawn. Other props reach
  // the client through an effect, so that inline callbacks do not start it afresh.
  const [client, setClient] = useState(() => createClient(settings, TOOLS, appClient));
  if (client.identity !== settings.identity || client.appClient !== appClient) {
    setClient(client.createSuccessor(settings, appClient));
  }

  // However many tiles change in one commit, React draws the provider once more, before the paint.
  const [, onTilesChanged] = useReducer((count: number) => count + 1, 0);
  useBeforePaint(settings, client.update);
  useEffect(() => client.start(setClient), [client]);
  useEffect(() => startAnnouncing(client), [client]);
  useMistake(settings.mistakes.join("\n"));

  return (
    <ClientContext.Provider value={client}>
      <TilesChangedContext.Provider value={onTilesChanged}>{children}</TilesChangedContext.Provider>
    </ClientContext.Provider>
  );
}
