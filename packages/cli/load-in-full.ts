import type { FreshnessSnapshot } from "../core/shared.js";
import { runtimeOf, type Freshness, type Scope } from "../server/shared.js";
import { withProgress } from "./terminal/progress.js";
import type { Context } from "./terminal/terminal.js";

/** Waits for every check, so that nothing is `checking`: each ends by `timeout` at the latest. */
export function loadInFull(
  context: Context,
  freshness: Freshness,
  scope: Scope,
): Promise<FreshnessSnapshot> {
  const { scopes, cache } = runtimeOf(freshness);
  return withProgress(context, "Checked", scopes.select(scope).members.length, (step) => {
    cache.listeners.add(step);
    return freshness.load(scope, { wait: "1d" });
  });
}
