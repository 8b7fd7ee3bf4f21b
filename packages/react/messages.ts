import type { Reason } from "../core/shared.js";

/** Text with a `{placeholder}`, or a function of its value where grammar needs one. */
type Message = string | ((value: string) => string);

export const ENGLISH = {
  /** A badge's age. `{age}` is "4 minutes ago", "yesterday" or "3 Jun". */
  updated: "Updated {age}",
  /** A badge past its first limit. `{text}` is `updated`, or the bare age in a compact badge. */
  warning: "Late · {text}",
  stale: "Stale · {text}",
  behind: "{text} · Newer data available",
  unknown: "Freshness unknown",
  loading: "Checking freshness…",

  warningTitle: "Some data is late",
  staleTitle: "Some data is out of date",
  unknownTitle: "Data freshness is unknown",
  limit: "limit {time}",
  businessLimit: (duration: string): string => `limit ${duration.replace(" ", " business ")}`,
  missed: "The load due at {time} has not arrived.",
  ownedBy: "owner {name}",
  more: "{count} more",
  reload: "Reload",
  dismiss: "Dismiss",

  details: "Data freshness",
  asOf: "Newest record",
  lastLoadedAt: "Loaded",
  measuredAt: "Checked",
  dueAt: "Due",
  owner: "Owner",
  refresh: "Check again",
};

/**
 * Every string that the components show. A message holds at most one `{placeholder}`, or is a
 * function of that value. A problem's reason, such as `"no-rows"`, replaces the server's sentence.
 */
export type Messages = { [Key in keyof typeof ENGLISH | Reason]?: Message };
