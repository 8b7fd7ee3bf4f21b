import { DAY_MS, type SourceFreshness } from "../../core/shared.js";
import { readIncidents, runtimeOf, waitFor, type Freshness } from "../../server/shared.js";
import { copyId, type Overview } from "../page/data.js";

const INCIDENTS_FOR_MS = 30 * DAY_MS;
const STORE_PATIENCE_MS = 1000;

async function recentIncidents(freshness: Freshness): Promise<Overview["incidents"]> {
  const fromMs = runtimeOf(freshness).config.now() - INCIDENTS_FOR_MS;
  const reading = readIncidents(freshness, { fromMs }).catch(() => null);
  return (await waitFor(reading, STORE_PATIENCE_MS)) ?? null;
}

/** All that the status page shows, in one answer. */
export async function readOverview(freshness: Freshness): Promise<Overview> {
  const { scopes } = runtimeOf(freshness);
  const incidents = await recentIncidents(freshness);
  const snapshot = await freshness.load();
  const copies: SourceFreshness[] = [];
  const dashboards = [...scopes.dashboards].map(([dashboard, { members }]) => ({
    id: dashboard,
    sources: members.map(({ slot, view }) => {
      if (view === slot.views[0]) return slot.source.id;
      const id = copyId(slot.source.id, dashboard);
      copies.push({ ...view.at(Date.parse(snapshot.now)).source, id });
      return id;
    }),
  }));
  return {
    snapshot: { ...snapshot, sources: [...snapshot.sources, ...copies] },
    dashboards,
    incidents,
  };
}
