import type { FreshnessSnapshot } from "../core/shared.js";
import { adviceOn } from "./advice.js";
import type { ClientSettings } from "./settings.js";

export interface StrayIds {
  /** Takes an answer, which says of the provider's own ids whether they are configured. */
  take: (answer: FreshnessSnapshot) => void;
  /** Takes an id that a component names, and the last answer lacks. */
  add: (id: string) => void;
}

/** Tells the developer of each id that names nothing, once. */
export function createStrayIds({ scope, polls, snapshot }: ClientSettings): StrayIds {
  const told = new Set<string>();
  // The first answer may have more sources than the provider's snapshot.
  let isSettled = !polls && Boolean(snapshot);

  function tell(id: string, why: string) {
    if (!told.has(id)) console.error(`freshness-kit: cannot use "${id}"; ${why}`);
    told.add(id);
  }

  return {
    take({ sources }) {
      isSettled = true;
      for (const { id, problem } of sources) {
        if (problem?.reason !== "not-configured") continue;
        if (id === scope.dashboard || scope.sources?.some((named) => named === id))
          tell(id, problem.meaning);
      }
    },
    add(id) {
      if (isSettled) tell(id, adviceOn("id"));
    },
  };
}
