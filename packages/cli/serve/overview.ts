import { DAY_MS, type SourceFreshness } from "../../core/shared.js";
import { readIncidents, waitFor } from "../../server/shared.js";
import { copyId, type Overview } from "../page/data.js";
import type { Parts } from "./parts.js";

const INCIDENTS_FOR_MS = 30 * DAY_MS;
const STORE_PATIENCE_MS = 1000;

async function recentIncidents({ freshness, runtime }: Parts): Promise<Overview["incidents"]> {
  const fromMs = runtime.settings.now() - INCIDENTS_FOR_MS;
  const reading = readIncidents(freshness, { fromMs }).catch(() => null);
  return (await waitFor(reading, STORE_PATIENCE_MS)) ?? null;
}

/** All that the status page shows, in one answer. */
export async function readOverview(parts: Parts): Promise<Overview> {
  const { freshness, runtime } = parts;
  const incidents = await recentIncidents(parts);
  const snapshot = await freshness.load();
  const copies: SourceFreshness[] = [];
  const dashboards = [...runtime.registry.dashboards.keys()].map((dashboard) => ({
    id: dashboard,
    sources: runtime.select({ dashboard }).items.map((item) => {
      if (item.kind !== "entry" || item.sla === item.entry.source.sla) return item.id;
      const id = copyId(item.id, dashboard);
      const assessment = runtime.assess(item.entry, item.sla, Date.parse(snapshot.now));
      copies.push({ ...assessment.freshness, id });
      return id;
    }),
  }));
  return {
    snapshot: { ...snapshot, sources: [...snapshot.sources, ...copies] },
    dashboards,
    incidents,
  };
}
