import {
  completeQuery,
  parseDuration,
  type Duration,
  type FreshnessSnapshot,
  type Listing,
  type Notice,
  type SourceFreshness,
  type TableQuery,
  type Incident,
} from "../../core/shared.js";
import type { DeliveryHealth } from "../../server/observer.js";

// What the server and its own pages say to each other. Only the page's address is a public format.

/** All that decides what the status page shows. The server is asked with the same parameters. */
export interface Address {
  dashboard: string | null;
  source: string | null;
  tenant: string | null;
  /** Of a source's chart, or of the list of incidents. */
  range: Duration;
  /** What the address has in its place, where that is no duration. */
  unreadableRange: string | null;
  sources: TableQuery;
  tenants: TableQuery;
  incidentPage: number;
  hasAllDashboards: boolean;
}

export function parseAddress(search: string): Address {
  const params = new URLSearchParams(search);
  const get = (name: string): string | null => params.get(name) || null;
  const [source, range] = [get("source"), get("range")];
  return {
    dashboard: get("dashboard"),
    source,
    tenant: get("tenant"),
    range: parseDuration(range) ? (range as Duration) : source ? "24h" : "30d",
    unreadableRange: parseDuration(range) ? null : range,
    sources: completeQuery(Object.fromEntries(params)),
    tenants: completeQuery({
      search: get("tenantSearch"),
      show: get("tenantShow"),
      page: get("tenantPage"),
    }),
    incidentPage: completeQuery({ page: get("incidentPage") }).page,
    hasAllDashboards: get("dashboards") === "all",
  };
}

/** The id in a page's snapshot of a source under a dashboard's limit. No real id holds a comma. */
export const onDashboard = (source: string, dashboard: string): string => `${source},${dashboard}`;

/** The id in a page's snapshot of one tenant of the source that is shown. */
export const ofTenant = (tenant: string): string => `,${tenant}`;

/** The id in a page's snapshot of the row that stands for a source and all that are down with it. */
export const ofOutage = (source: string): string => `${source},`;

export interface Named {
  id: string;
  label: string;
}

export interface Limit {
  /** "2 hours", or "30 minutes on sales". */
  text: string;
  /** The dashboard that sets it. Null for the source's own. */
  dashboard: string | null;
}

/** What only operators are told of a source, or of one tenant of it. */
export interface OperatorFacts {
  /** The one that it is judged under. Null for the row of an outage. */
  limit: Limit | null;
  fix: string | null;
  runbook: string | null;
  costMs?: number | undefined;
  /** When its open incident began, where it has a problem, which has no deadline to tell that. */
  since?: string | undefined;
  /** Set while its incident is held open after a recovery. */
  freshSince?: string | null | undefined;
  /** The tenants whose incidents are held open, where this stands for all. */
  heldOpen?: string[];
  /** Where this stands for all tenants of a source. It then has the worst one's times. */
  tenants?: { counts: Listing["counts"]; worst: string[] };
  /** Where this stands for the sources of a database that is down. */
  outage?: { count: number; named: Named[] };
}

export interface DashboardTile {
  id: string;
  counts: Listing["counts"];
  /** The id in the snapshot of the source that decides its status. */
  worst: string | null;
}

export interface IncidentPage {
  /** With the label of its source, and with that of its upstream source in place of the id. */
  items: (Incident & { label: string })[];
  total: number;
  page: number;
  pageSize: number;
}

/** All sources, or those of one dashboard. */
export interface ListScreen {
  kind: "list";
  /** Of the whole scope, whatever the filters. */
  counts: Listing["counts"];
  worst: string | null;
  /** Worst first. There may be more. */
  dashboards: DashboardTile[];
  dashboardCount: number;
  listing: Listing;
  /** A row of the listing stands for several sources. */
  hasOutage: boolean;
  /** Those that have ended. Null while the store cannot be read. */
  incidents: IncidentPage | null;
}

export interface HeldNotice {
  /** Null for a shared source, and for all tenants. */
  tenant: string | null;
  notice: Notice;
  isMuting: boolean;
}

/** One source, or one tenant of it. */
export interface SourceScreen {
  kind: "source";
  id: string;
  isPerTenant: boolean;
  tenant: string | null;
  dependsOn: Named[];
  /** Only with `quietFor`, which is in words. `by` is empty where its own loads are its syncs. */
  sync: { by: Named[]; quietFor: string } | null;
  /** Unlike a snapshot's, these hold every late group. */
  groups: SourceFreshness["groups"];
  dashboards: { id: string; limit: string }[];
  /** Only for a per-tenant source with no tenant chosen. */
  tenants: Listing | null;
  /** Of all its tenants, in that case. A single one's are in its history. */
  incidents: IncidentPage | null;
  notices: HeldNotice[];
}

export interface MissingScreen {
  kind: "missing";
  message: string;
}

export type Screen = ListScreen | SourceScreen | MissingScreen;

/** All that the status page shows at one address. */
export interface Overview {
  /** Only the sources that are on the screen. */
  snapshot: FreshnessSnapshot;
  /** By their ids in the snapshot. */
  facts: Record<string, OperatorFacts>;
  screen: Screen;
  failingDeliveries: DeliveryHealth[];
  /** What is missing in the config for notices to be set, if anything. */
  noticesNeed: "store" | "serve.writeToken" | null;
  /** For the snippets of the dashboard or source that is shown. */
  embed: Embeddable | { perTenantSource: string } | null;
}

export interface Embeddable {
  path: string;
  baseUrl: string | null;
  token: string | null;
  sourceCount: number;
}

export interface ScreenProps<Shown extends Screen = Screen> {
  screen: Shown;
  overview: Overview;
  /** The address that the overview is for. */
  shown: Address;
  /** The address that the controls show. It is ahead of `shown` while an answer is awaited. */
  address: Address;
  /** The last request failed. */
  isDown: boolean;
  reload: () => Promise<void>;
}

export interface EmbedData {
  name: string;
  snapshot: FreshnessSnapshot;
  timeZone: string | undefined;
  /** Opens this embed's polls, and nothing else. */
  token: string;
  pollQuery: string;
}
