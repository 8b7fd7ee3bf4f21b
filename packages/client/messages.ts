/** Text for each of a language's plural forms, as `Intl.PluralRules` names them. */
export type PluralForms = Partial<Record<Intl.LDMLPluralRule, string>> & { other: string };

/** Text with at most one `{placeholder}`, a function of that value, or, for a count, its forms. */
export type Message = string | PluralForms | ((value: string) => string);

export const DEFAULT_LOCALE = "en-GB";

export const ENGLISH = {
  /** A badge's age. `{age}` is "4 minutes ago", "yesterday" or "3 Jun". */
  updated: "Updated {age}",

  // Forms of `updated`. Where you give `updated` and leave one of these out, yours is used.
  /** In print and with `exact`. */
  updatedAt: "Updated {time}",
  synced: "Synced {age}",
  month: "Data for {month}",
  /** In a compact badge that is not fresh. `{time}` is "5 hours". */
  old: "{time} old",
  /** A source that was built from a late one. */
  heldUp: "Held up by {name}",
  /** Several sources that are all fresh. */
  upToDate: "Up to date",

  /** A badge past its first limit. `{text}` is one of the above, or `nothingSynced`. */
  warning: "Late · {text}",
  stale: "Stale · {text}",
  behind: "{text} · Newer data available",
  reloadFailed: "{text} · Newer data could not be loaded",
  syncFailed: "The last sync failed",
  nothingSynced: "Syncs run, but nothing has arrived for {time}",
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

  /** `{names}` is a list of groups, with `groupFor` after each, or once where it is the same. */
  lateGroups: "Nothing has come from {names}.",
  thinGroups: "Too few records have come from {names}.",
  groupFor: "for {time}",
  missingGroups: "Data is missing for {names}.",
  /** Ends a list that the snapshot cut short. */
  otherGroups: "possibly others",
  /** The group of rows whose column is NULL. */
  unnamedGroup: "(blank)",
  thinLoad: "Too few records have arrived.",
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
  syncedAt: "Last sync",
  failedAt: "Failed sync",
  measuredAt: "Checked",
  dueAt: "Next load due",
  owner: "Owner",
  refresh: "Check again",
};
