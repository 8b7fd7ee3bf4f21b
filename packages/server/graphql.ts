/**
 * The snapshot as GraphQL types. Add your own field that returns `FreshnessJSON!`, or for clients
 * that pick fields `FreshnessSnapshot!`, and resolve it with `freshness.load`. Statuses and reasons
 * are strings, so that they equal the JSON's.
 */
export const freshnessTypeDefs: string = /* GraphQL */ `
  "A whole snapshot as one value, so that no client's cache mixes its sources with another's."
  scalar FreshnessJSON

  type FreshnessSnapshot {
    version: Int!
    "The server's clock at this answer. Instants are ISO 8601 in UTC."
    now: String!
    dashboard: String
    "Whose data this is. Its sources then have no owner."
    tenant: String
    "fresh, warning, stale or unknown: the roll-up at now."
    status: String!
    "The id of the source that decided the status."
    worst: String
    sources: [SourceFreshness!]!
  }

  type SourceFreshness {
    id: String!
    label: String!
    owner: String
    status: String!
    "The newest record: the age of the data."
    asOf: String
    "Set where the value is only a date."
    asOfDay: String
    "Set where the value is only a month."
    asOfMonth: String
    "Until when a sync shows that no newer record came. It is then judged in place of asOf."
    syncedAt: String
    "Only where syncs go on past quietFor and bring nothing: the last of them."
    lastSyncAt: String
    "A failed run that is later than the last load or sync. It changes no status."
    failedAt: String
    lastLoadedAt: String
    measuredAt: String
    "The scheduled run that is awaited, under a cron SLA."
    dueAt: String
    warnAt: String
    staleAt: String
    hasSla: Boolean!
    problem: FreshnessProblem
    "The first limit of an SLA that runs only in business hours."
    businessLimitMs: Float
    "Opaque. It changes when the data is seen to change."
    revision: String
    "Only for a source that is read by groups."
    groups: FreshnessGroups
    "True where rows are arriving in time, but too few of them."
    isThin: Boolean
    "The root cause, where this source was built from one that was late or unknown."
    upstream: FreshnessUpstream
    notice: FreshnessNotice
  }

  type FreshnessGroups {
    count: Int!
    "The 10 oldest, those with no reading first."
    oldest: [FreshnessGroup!]!
  }

  type FreshnessGroup {
    "Null for the rows whose column is NULL."
    key: String
    asOf: String
    warnAt: String
    staleAt: String
  }

  type FreshnessUpstream {
    id: String!
    label: String!
  }

  "An owner's words to readers. It never changes a status."
  type FreshnessNotice {
    text: String!
    url: String
    "Set for planned maintenance."
    from: String
    until: String
  }

  type FreshnessProblem {
    reason: String!
    meaning: String!
  }
`;
