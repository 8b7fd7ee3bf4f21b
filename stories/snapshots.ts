import { fakeSnapshot, type FakeSource } from "../packages/core/testing.js";
import type { Fetcher, FreshnessSnapshot } from "../packages/react/index.js";

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

const ago = (minutes: number) => new Date(Date.now() - minutes * MINUTE_MS).toISOString();
const onTheHour = (hoursAhead: number) =>
  new Date((Math.ceil(Date.now() / HOUR_MS) + hoursAhead) * HOUR_MS).toISOString();

/** A notice's link leads to another story, which stands for a status page. */
export const STATUS_URL = `${globalThis.location?.pathname ?? "/"}?id=freshnesstimeline--open-incident`;

const lastMonth = new Date(new Date().setUTCDate(0)).toISOString().slice(0, 7);
const SYNCED = { owner: "data-eng", sla: "1h", quietFor: "7d" } as const;

const ONE_OF_EACH_STATUS = {
  orders: { label: "Orders", owner: "data-eng", lastLoadedAt: ago(3) },
  inventory: { label: "Inventory", owner: "supply-chain", age: "28h", sla: "26h" },
  payments: { label: "Payments", owner: "finance-data", age: "7h", lastLoadedAt: ago(415) },
  refunds: { label: "Refunds", owner: "finance-data", status: "unknown" },
  countries: { label: "Countries", age: "40d", sla: "none" },
} satisfies Record<string, FakeSource>;

/** A source for each state and each cause. */
const SOURCES = {
  ...ONE_OF_EACH_STATUS,
  returns: { ...SYNCED, label: "Returns", age: "3d", synced: "4m" },
  tickets: { ...SYNCED, label: "Tickets", age: "3d", synced: "9h", failed: "10m" },
  disputes: { ...SYNCED, label: "Disputes", age: "30d", synced: "4m" },
  targets: { label: "Targets", asOfMonth: lastMonth, sla: "70d" },
  reviews: { label: "Reviews", status: "first-load" },
  campaigns: { label: "Campaigns", owner: "marketing", status: "paused", age: "3d" },
  sales: { label: "Sales", owner: "data-eng", groups: { EMEA: "150m", APAC: "6m", LATAM: "4m" } },
  shipments: { label: "Shipments", owner: "supply-chain", groups: { EMEA: "5m", APAC: null } },
  events: { label: "Events", owner: "data-eng", age: "150m", isThin: true },
  prices: {
    label: "Prices",
    owner: "data-eng",
    asOf: null,
    problem: {
      reason: "too-few-rows",
      meaning: "This source holds fewer records than a full load has.",
    },
  },
  revenue: {
    label: "Revenue",
    owner: "analytics",
    age: "20m",
    warnAt: ago(300),
    staleAt: ago(240),
    upstream: { id: "payments", label: "Payments" },
  },
  margins: {
    label: "Margins",
    owner: "analytics",
    age: "20m",
    upstream: { id: "refunds", label: "Refunds" },
    problem: {
      reason: "upstream-unknown",
      meaning: "It is not known whether the data that this source was built from was current.",
    },
  },
  invoices: {
    label: "Invoices",
    owner: "finance-data",
    age: "5h",
    notice: { text: "Our provider has an outage.", url: STATUS_URL, until: onTheHour(2) },
  },
  visits: { label: "Visits", notice: "Visits by bots are no longer counted." },
  accounts: {
    label: "Accounts",
    owner: "data-eng",
    notice: { text: "The database will be upgraded.", from: onTheHour(3), until: onTheHour(5) },
  },
} satisfies Record<string, FakeSource>;

export type SourceId = keyof typeof SOURCES;

export const SOURCE_IDS = Object.keys(SOURCES) as SourceId[];
export const STATUS_IDS = Object.keys(ONE_OF_EACH_STATUS) as SourceId[];

export const snapshotOf = (ids: SourceId[]): FreshnessSnapshot =>
  fakeSnapshot(Object.fromEntries(ids.map((id) => [id, SOURCES[id]])));

/** A server that keeps checking, and whose data does not change. */
export const answering =
  (snapshot: FreshnessSnapshot): Fetcher =>
  async ({ sources: ids }) => {
    const now = new Date().toISOString();
    const asked = snapshot.sources.filter(({ id }) => ids?.includes(id) ?? true);
    const sources = asked.map((source) =>
      source.problem ? source : { ...source, measuredAt: now },
    );
    return { ...snapshot, now, sources };
  };

export const neverAnswers = (): Promise<never> => new Promise(() => {});
