export const TABLE_ENGLISH = {
  /** The table's name for screen readers. */
  tableTitle: "Sources",
  tableSearch: "Search sources",
  /** The name of the group of filter buttons, and the heading of the badges' column. */
  tableStatus: "Status",
  tableAll: "All",
  tableNotFresh: "Not fresh",
  tableStale: "Stale",
  tableUnknown: "Unknown",
  tableWarning: "Late",
  /** Sources that await their first load, or are paused. */
  tableCalm: "Waiting or paused",
  tableFresh: "Fresh",
  tableAnyOwner: "All owners",
  tableSource: "Source",
  tableSince: "Not fresh since",
  tableCount: { one: "{count} source", other: "{count} sources" },
  /** `{range}` is "26–50". */
  tableShown: "showing {range}",
  tablePrevious: "Previous",
  tableNext: "Next",
  tableNoMatch: "Nothing matches.",
  tableClear: "Clear filters",
};
