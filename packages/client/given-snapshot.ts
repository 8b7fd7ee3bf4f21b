import type { FreshnessSnapshot } from "../core/shared.js";
import { mistakeIn } from "./advice.js";
import { isSnapshot } from "./is-snapshot.js";
import { blankSource } from "./reading.js";

/**
 * What can be believed of a `snapshot` prop, and what is wrong with it.
 *
 * A GraphQL cache that keys objects by `__typename` and `id`, as Apollo's does, keeps one "orders"
 * for all queries and tenants. Nothing in such a source tells whose it is, so it is no evidence.
 */
export function readGivenSnapshot(given: unknown): {
  snapshot?: FreshnessSnapshot;
  mistake?: string;
} {
  if (given == null) return {};
  const mistake = mistakeIn("snapshot", given);
  if (!isSnapshot(given)) return { mistake };
  if (!given.sources.some((source) => "__typename" in source)) return { snapshot: given };
  const sources = given.sources.map(({ id }) => blankSource(id, null));
  return { snapshot: { ...given, sources }, mistake };
}
