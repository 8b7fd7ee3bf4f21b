import {
  countByFilter,
  lengthText,
  listingOf,
  matching,
  worstFirst,
  type Listing,
} from "../../core/shared.js";
import {
  limitText,
  type Assessment,
  type Observer,
  type Sla,
  type Source,
} from "../../server/observer.js";
import {
  ofTenant,
  onDashboard,
  type Address,
  type HeldNotice,
  type ListScreen,
  type SourceScreen,
} from "../page/data.js";
import { labelOf, readIncidentPage } from "./incident-pages.js";
import { foldOutages } from "./outages.js";
import { worstOf, type Row, type Rows } from "./rows.js";

/** A screen, and the rows that it draws by their ids in the page's snapshot. */
export interface Drawn<Screen> {
  screen: Screen;
  shown: Map<string, Row>;
}

/** As many as fill two rows. The rest are a click away. */
const FIRST_DASHBOARDS = 8;

function rowsOnPage(rows: Row[], { ids }: Listing): Row[] {
  const listed = new Set(ids);
  return rows.filter(({ id }) => listed.has(id));
}

function dashboardTiles(observer: Observer, rows: Rows) {
  return [...observer.dashboards]
    .map(([id, slas]) => {
      const own = [...slas].map(([source, sla]) => rows.ofSource(source, sla));
      return { id, counts: countByFilter(own), worst: worstOf(own) };
    })
    .sort((a, b) => (a.worst && b.worst ? worstFirst(a.worst, b.worst) : +!a.worst - +!b.worst));
}

export async function listScreen(
  observer: Observer,
  rows: Rows,
  slas: ReadonlyMap<Source, Sla | undefined>,
  address: Address,
): Promise<Drawn<ListScreen>> {
  const all = [...slas].map(([source, sla]) => rows.ofSource(source, sla));
  const query = address.sources;
  const found = matching(all, query);
  // A search, or a filter for one status, lists the sources of an outage one by one.
  const mayFold = query.search === "" && (query.show === "all" || query.show === "not-fresh");
  const listed = mayFold ? foldOutages(found) : found;
  const { ids, total, page } = listingOf(listed, query);
  const listing = { ...listingOf(all, query), ids, total, page };
  const worst = worstOf(all);
  const shown = new Map(
    [...rowsOnPage(listed, listing), worst ?? []].flat().map((row) => [row.id, row]),
  );

  const tiles = address.dashboard === null ? dashboardTiles(observer, rows) : [];
  const dashboards = tiles
    .slice(0, address.hasAllDashboards ? undefined : FIRST_DASHBOARDS)
    .map(({ id, counts, worst }) => {
      if (worst) shown.set(onDashboard(worst.id, id), worst);
      return { id, counts, worst: worst ? onDashboard(worst.id, id) : null };
    });

  const screen: ListScreen = {
    kind: "list",
    counts: countByFilter(all),
    worst: worst?.id ?? null,
    dashboards,
    dashboardCount: tiles.length,
    listing,
    hasOutage: listed.length < found.length,
    incidents: await readIncidentPage(
      observer,
      found.map(({ id }) => id),
      address,
    ),
  };
  return { screen, shown };
}

/** On the screen of all tenants, each one's own notice is in its row. */
function noticesOf(
  { store }: Observer,
  { id }: Source,
  tenant: string | null,
  nowMs: number,
): HeldNotice[] {
  const heldAt = (atMs: number) =>
    (store?.notices.list(atMs) ?? []).filter(
      (held) => held.source === id && (held.tenant === null || held.tenant === tenant),
    );
  // Planned maintenance mutes only from its start, and a form that changes it must keep that.
  return heldAt(nowMs).map(({ tenant, notice }) => {
    const startMs = notice.from ? Math.max(nowMs, Date.parse(notice.from)) : nowMs;
    const isMuting = heldAt(startMs).some((held) => held.notice === notice && held.isMuting);
    return { tenant, notice, isMuting };
  });
}

function groupsOf({ freshness: { groups }, allGroups }: Assessment): SourceScreen["groups"] {
  return groups && { count: groups.count, oldest: allGroups?.() ?? groups.oldest };
}

export async function sourceScreen(
  observer: Observer,
  rows: Rows,
  { source, sla }: { source: Source; sla: Sla | undefined },
  address: Address,
): Promise<Drawn<SourceScreen>> {
  const { id, isPerTenant, sync } = source;
  const entry = observer.entryOf(source, address.tenant);
  const rowUnder = (limit: Sla | undefined): Row =>
    entry ? rows.ofEntry(entry, limit) : rows.ofSource(source, limit);
  const own = rowUnder(sla);
  const shown = new Map([[id, own]]);
  for (const [name, limit] of source.dashboards) shown.set(onDashboard(id, name), rowUnder(limit));

  let tenants: Listing | null = null;
  if (!entry) {
    const all = rows.ofTenants(source, sla);
    const listing = listingOf(all, address.tenants);
    for (const row of rowsOnPage(all, listing)) shown.set(ofTenant(row.id), row);
    tenants = { ...listing, ids: listing.ids.map(ofTenant) };
  }

  const tenant = entry?.tenant ?? null;
  const named = (one: string) => ({ id: one, label: labelOf(observer, one) });
  const screen: SourceScreen = {
    kind: "source",
    id,
    isPerTenant,
    tenant,
    dependsOn: source.dependsOn.map(named),
    sync: sync && {
      by: sync.by === null ? [] : [named(sync.by)],
      quietFor: sync.quietForMs === Infinity ? "any time" : lengthText(sync.quietForMs),
    },
    groups: entry && groupsOf(observer.assess(entry, own.sla, rows.nowMs)),
    dashboards: source.dashboards.map(([name, limit]) => ({ id: name, limit: limitText(limit) })),
    tenants,
    incidents: entry ? null : await readIncidentPage(observer, [id], address),
    notices: noticesOf(observer, source, tenant, rows.nowMs),
  };
  return { screen, shown };
}
