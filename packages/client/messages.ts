/** Text for each of a language's plural forms, as `Intl.PluralRules` names them. */
export type PluralForms = Partial<Record<Intl.LDMLPluralRule, string>> & { other: string };

/** Text with at most one `{placeholder}`, a function of that value, or, for a count, its forms. */
export type Message = string | PluralForms | ((value: string) => string);

export const ENGLISH = {
  /** A badge's age. `{age}` is "4 minutes ago", "yesterday" or "3 Jun". */
  updated: "Updated {age}",
  /** The same in print and with `exact`. Where only `updated` is given, that is used. */
  updatedAt: "Updated {time}",
  /** A badge past its first limit. `{text}` is `updated`, or the bare age in a compact badge. */
  warning: "Late · {text}",
  stale: "Stale · {text}",
  behind: "{text} · Newer data available",
  unknown: "Freshness unknown",
  loading: "Checking freshness…",
  firstLoadLabel: "Waiting for first load",
  pausedLabel: "Paused",

  warningTitle: "Some data is late",
  staleTitle: "Some data is out of date",
  unknownTitle: "Data freshness is unknown",
  firstLoadTitle: "Some data is on its way",
  pausedTitle: "Some updates are paused",
  noticeTitle: "About this data",
  limit: "limit {time}",
  businessLimit: (duration: string): string => `limit ${duration.replace(" ", " business ")}`,
  missed: "The load due at {time} has not arrived.",
  ownedBy: "owner {name}",
  more: "{count} more",
  reload: "Reload",
  dismiss: "Dismiss",

  /** `{names}` is a list of groups, such as "eu and us". */
  lateGroups: "Late for {names}.",
  missingGroups: "Data is missing for {names}.",
  /** Ends a list that the snapshot cut short. */
  otherGroups: "possibly others",
  /** The group of rows whose column is NULL. */
  unnamedGroup: "(blank)",
  thinLoad: "Too few records have arrived since then.",
  lateUpstream: "Built from {name}, which was late.",
  unknownUpstream: "Built from {name}.",
  notLoaded: "This data could not be loaded.",
  noSources: "There is no source to check.",

  noticeFrom: "From {time}",
  noticeUntil: "Until {time}",
  noticeLink: "More",

  details: "Data freshness",
  asOf: "Newest record",
  lastLoadedAt: "Loaded",
  measuredAt: "Checked",
  dueAt: "Due",
  owner: "Owner",
  refresh: "Check again",
};
