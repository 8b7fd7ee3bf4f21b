"use client";

import {
  createContext,
  createRef,
  useCallback,
  useContext,
  useImperativeHandle,
  useMemo,
  useState,
} from "react";
import {
  idsOf,
  readGivenSnapshot,
  type Page,
  type Part,
  type Sources,
  type Summary,
} from "../client/index.js";
import type { FreshnessSnapshot } from "../core/shared.js";
import { useBeforePaint } from "./use-before-paint.js";
import { useMistake } from "./use-mistake.js";
import { useClient } from "./use-page.js";

/** The data that a tile or a hook speaks of. */
export interface OwnData {
  /** One source id or several. By default the snapshot's, or else all that the provider has. */
  sources?: Sources;
  /**
   * What `loadWith` gave with the data that is drawn. While this is undefined or null, the data is
   * taken to be loading.
   */
  snapshot?: FreshnessSnapshot | null;
  /**
   * Loads the data again, and is given the ids of the sources that changed. That it returns is no
   * evidence: the badge moves when a newer `snapshot` is drawn. With no snapshot to send, resolve to
   * `true` once the data is on the page. By default, the provider's.
   */
  onNewData?: (sources: string[]) => unknown;
}

/** Tells the provider that a tile has come, gone or changed. */
export const TilesChangedContext = /* @__PURE__ */ createContext<() => void>(() => {});

/**
 * Counts some data among the page's, and gives the function that picks its summary from a page. A
 * plain tile has no data of its own, and yet shows that the provider's is drawn.
 */
export function useOwnData(data: OwnData, tie?: string, isTile?: boolean): (page: Page) => Summary {
  const { sources, snapshot: given, onNewData } = data;
  const client = useClient();
  const onTilesChanged = useContext(TilesChangedContext);
  const expectsSnapshot = "snapshot" in data;
  const reloads = Boolean(onNewData);
  const isOwn = expectsSnapshot || reloads;
  const isCounted = isOwn || (isTile && !tie);

  // Neither an inline callback nor an inline list makes it another part.
  const [key] = useState(() => createRef<OwnData["onNewData"]>());
  useImperativeHandle(key, () => onNewData);
  const named = sources == null ? undefined : JSON.stringify(idsOf(sources));

  const { snapshot, mistake } = useMemo(() => readGivenSnapshot(given), [given]);
  useMistake(mistake);

  const part = useMemo((): Part | null => {
    if (!isCounted) return null;
    return {
      key,
      sources: named ? (JSON.parse(named) as string[]) : snapshot?.sources.map(({ id }) => id),
      snapshot,
      expectsSnapshot,
      isUnreadable: Boolean(mistake),
      onNewData: reloads ? (ids) => key.current?.(ids) : undefined,
      tie,
    };
  }, [key, isCounted, expectsSnapshot, reloads, snapshot, mistake, named, tie]);

  const mount = useCallback(
    (mounted: Part | null) => {
      if (client.setTile(key, mounted)) onTilesChanged();
    },
    [client, key, onTilesChanged],
  );
  useBeforePaint(part, mount);

  // From the props, not from what the client was last told, so that it moves with its chart.
  return (page) => (part && isOwn ? page.summarizePart(part) : page.summarize(sources, tie));
}
