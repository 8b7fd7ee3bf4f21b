"use client";

import { hashKey, matchQuery, type QueryKey } from "@tanstack/react-query";
import { useEffect } from "react";
import { idsOf, type Sources } from "../client/index.js";
import { useMistake } from "./use-mistake.js";
import { useClient, usePage } from "./use-page.js";

/** Follows the queries with some keys as if they were tagged, and gives the name of that tie. */
export function useTie(
  queryKeys: readonly QueryKey[] | undefined,
  sources: Sources | undefined,
): string | undefined {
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
