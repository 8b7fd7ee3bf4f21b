export const TIMELINE_ENGLISH = {
  /** The chart's name for screen readers. */
  timelineTitle: "Age of {name} over time",
  /** The name of the group of range buttons. */
  timelineRange: "Time range",
  timelineLoading: "Loading history…",
  timelineFailed: "The history could not be loaded.",
  /** Time in each state. `{time}` is "2 hours 5 minutes". */
  timelineFresh: "Fresh for {time}",
  timelineWarning: "Late for {time}",
  timelineStale: "Stale for {time}",
  timelineUnknown: "Unknown for {time}",
  timelineUnobserved: "Not checked for {time}",
  /** A length that is known only roughly. */
  timelineAbout: "about {time}",
  timelineWarnLimit: "Late above {time}",
  timelineStaleLimit: "Stale above {time}",
  /** The data's age under the pointer, and otherwise at its greatest. */
  timelineAge: "Age: {time}",
  timelinePeak: "Greatest age: {time}",

  timelineIncidents: "Incidents",
  timelineNoIncidents: "No incidents in this time.",
  /** An incident that became stale. Most were only late at first. */
  timelineStaleAtWorst: "Not fresh for {time}, stale at worst",
  timelineSince: "Since {time}",
  timelineOpen: "Open",
  timelineDashboard: "Under the limit of the dashboard {name}.",
  timelineHeldOpen: "Fresh since {time}, and kept open to see whether that lasts.",
  timelineUpstream: "Caused by {name}.",
  timelineRemoved: "It ended because its data is no longer checked.",
  timelineShowAll: "Show all ({count})",
  timelineNotListed: {
    one: "{count} earlier incident is not listed.",
    other: "{count} earlier incidents are not listed.",
  },
};
