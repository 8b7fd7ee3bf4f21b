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
  const runtime = runtimeOf(freshness);
  const waiting = new Set(runtime.select(scope).entries);
  return withProgress(context, "Checked", waiting.size, (step) => {
    const unsubscribe = runtime.registry.subscribe((change) => {
      if (change.kind === "reading" && waiting.delete(change.entry)) step();
    });
    return freshness.load(scope, { wait: "1d" }).finally(unsubscribe);
  });
}
