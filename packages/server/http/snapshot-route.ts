import type { FreshnessSnapshot, SourceFreshness } from "../../core/shared.js";
import { answerWithText } from "./exchange.js";
import type { Route } from "./route.js";

/** Sources are frozen and shared between snapshots, so each is serialised once. */
const serialised = new WeakMap<SourceFreshness, string>();

function serialise({ sources, ...head }: FreshnessSnapshot): string {
  const parts = sources.map((source) => {
    let json = serialised.get(source);
    if (json === undefined) serialised.set(source, (json = JSON.stringify(source)));
    return json;
  });
  return `${JSON.stringify(head).slice(0, -1)},"sources":[${parts.join(",")}]}`;
}

export const snapshotRoute: Route = {
  method: "GET",
  path: /^$/,
  action: "read",
  answer: async ({ freshness, scope }) => answerWithText(serialise(await freshness.load(scope))),
};
