import { adviseDuration, parseDuration } from "../core/shared.js";

declare const process: { env: { NODE_ENV?: string } };

/** The fix for each mistake of a developer's. Bundlers leave these out of a production build. */
const ADVICE = {
  headers: () => "give names and values that fetch accepts",
  id: () => "check its spelling, or add it to the provider's dashboard or sources",
  locale: () => 'try "en-GB"',
  onNewData: () =>
    "pass the one from loadWith() as `snapshot`, or resolve to true once the data is on the page",
  pollInterval: (value: unknown) =>
    typeof value === "string" && !parseDuration(value)
      ? adviseDuration(value)
      : 'try "15s", or up to a day',
  sla: adviseDuration,
  snapshot: () =>
    "pass the one that load() or loadWith() gives. In GraphQL, give its field the type FreshnessJSON, since a cache can mix the sources of FreshnessSnapshot objects",
  tenant: () => "give its id, as text",
  timeZone: () => 'try "Europe/Berlin"',
};

export type Topic = keyof typeof ADVICE;

export function adviceOn(topic: Topic, value?: unknown): string {
  // Not `typeof process`: Vite has none in the browser, and only replaces this very expression.
  try {
    // oxlint-disable-next-line node/no-process-env
    if (process.env.NODE_ENV !== "production") return ADVICE[topic](value);
  } catch {
    // With no bundler, there is no `process`.
  }
  return "a development build gives the fix";
}

/** Names a prop, its value and the fix. */
export function mistakeIn(prop: Topic, value: unknown): string {
  const shown = typeof value === "object" ? "this value" : `"${String(value as string | number)}"`;
  return `${prop}: cannot use ${shown}; ${adviceOn(prop, value)}`;
}
