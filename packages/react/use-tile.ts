"use client";

import { hashKey, matchQuery, type QueryKey } from "@tanstack/react-query";
import { useEffect } from "react";
import { idsOf, isSnapshot, type Page, type Summary } from "../client/index.js";
import { useMistake } from "./use-mistake.js";
import { useOwnData, type OwnData } from "./use-own-data.js";
import { useClient, usePage } from "./use-page.js";

export interface TileData extends OwnData {
  /**
   * The keys of the TanStack queries that the tile draws, or their first parts, such as
   * `[["revenue"]]`. They are fetched again when `sources` change, and with no `snapshot` the tile
   * speaks of their data alone. With neither, it speaks of all the page's data from these sources.
   */
  queryKeys?: readonly QueryKey[];
}

/** Follows the queries with some keys as if they were tagged, and gives the name of that tie. */
function useTie({ queryKeys, snapshot, sources: named }: TileData): string | undefined {
  const sources = named ?? (isSnapshot(snapshot) ? snapshot.sources.map(({ id }) => id) : null);
  const client = useClient();
  const areKeys = Array.isArray(queryKeys) && queryKeys.every(Array.isArray);
  useMistake(
    queryKeys == null || areKeys
      ? null
      : 'queryKeys: cannot use this value; try a list of keys, such as [["revenue"]]',
  );

  const name = areKeys ? hashKey(queryKeys) : undefined;
  // As text, so that a list that is written inline does not tie the queries anew at each render.
  const ids = usePage(client, (page) => name && JSON.stringify(idsOf(sources ?? page.ids)));

  useEffect(() => {
    if (!name || !ids || !queryKeys) return;
    return client.addTie({
      name,
      sources: JSON.parse(ids) as string[],
      matches: (query) => queryKeys.some((queryKey) => matchQuery({ queryKey }, query)),
    });
    // oxlint-disable-next-line react/exhaustive-deps -- `name` stands for `queryKeys`
  }, [client, name, ids]);
  return name;
}

/** Gives the function that picks a tile's summary from a page. */
export function useTile(data: TileData): (page: Page) => Summary {
  return useOwnData(data, useTie(data), true);
}
