import { groupBy, parseDuration, type Incident } from "../../core/shared.js";
import type { Observer, Source } from "../../server/observer.js";
import type { IncidentQuery } from "../../server/store/shared.js";
import { waitFor } from "../../server/timers.js";
import type { Address, IncidentPage } from "../page/data.js";

const PAGE_SIZE = 10;
const STORE_PATIENCE_MS = 2000;

/** Undefined where the store is missing, slow or down: the page is needed most at such times. */
async function listIncidents({ store }: Observer, query: IncidentQuery) {
  const listing = store?.incidents.list(query).catch(() => undefined);
  return listing && waitFor(listing, STORE_PATIENCE_MS);
}

export function labelOf(observer: Observer, id: string): string {
  return observer.sources.get(id)?.label ?? id;
}

/** The incidents of some sources that ended in the address's range, filtered and counted by the store. */
export async function readIncidentPage(
  observer: Observer,
  sources: string[],
  { range, incidentPage }: Address,
): Promise<IncidentPage | null> {
  const fromMs = Math.max(0, observer.now() - (parseDuration(range) ?? 0));
  const read = (page: number, limit = PAGE_SIZE) =>
    listIncidents(observer, {
      sources,
      fromMs,
      isOpen: false,
      limit,
      offset: (page - 1) * PAGE_SIZE,
    });

  // An old link may name a page that is no longer there.
  const total = incidentPage > 1 ? ((await read(1, 1))?.total ?? 0) : 0;
  const page = Math.max(1, Math.min(incidentPage, Math.ceil(total / PAGE_SIZE)));
  const found = await read(page);
  if (!found) return null;
  const items = found.incidents.map((incident) => ({
    ...incident,
    label: labelOf(observer, incident.source),
    upstream: incident.upstream && labelOf(observer, incident.upstream),
  }));
  return { items, total: found.total, page, pageSize: PAGE_SIZE };
}

/** The open incidents of each source, newest first: one tenant's, or with null, everyone's. */
export async function readOpenIncidents(
  observer: Observer,
  sources: Source[],
  tenant: string | null,
): Promise<Map<string, Incident[]>> {
  // Asked apart, so that a slow list of many tenants' incidents costs a shared source none of its own.
  const lists = await Promise.all(
    groupBy(sources, ({ isPerTenant }) => isPerTenant).map((alike) => {
      const ids = [...new Set(alike.map(({ id }) => id))];
      const query = { sources: ids, tenant: tenant ?? undefined, isOpen: true };
      return listIncidents(observer, { ...query, limit: Number.MAX_SAFE_INTEGER });
    }),
  );
  const open = lists.flatMap((list) => list?.incidents ?? []);
  return new Map(groupBy(open, ({ source }) => source).map((own) => [own[0].source, own]));
}
