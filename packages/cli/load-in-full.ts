import type { FreshnessSnapshot } from "../core/shared.js";
import type { Freshness, Scope } from "../server/index.js";
import { observe } from "../server/observer.js";
import { withProgress } from "./terminal/progress.js";
import type { Context } from "./terminal/terminal.js";

/** Waits for every check, so that nothing is `checking`: each ends by `timeout` at the latest. */
export function loadInFull(
  context: Context,
  freshness: Freshness,
  scope: Scope,
): Promise<FreshnessSnapshot> {
  const observer = observe(freshness);
  const waiting = new Set(observer.select(scope).entries);
  return withProgress(context, "Checked", waiting.size, (step) => {
    const unsubscribe = observer.subscribe((change) => {
      if (change.kind === "reading" && waiting.delete(change.entry)) step();
    });
    return freshness.load(scope, { wait: "1d" }).finally(unsubscribe);
  });
}
