import { rollUpVerdicts, type FreshnessSnapshot, type SourceFreshness } from "../../core/shared.js";
import { show } from "../config/options.js";
import type { Source } from "../config/source.js";
import type { Call } from "./call.js";
import { toDataset, type Dataset } from "./dataset.js";
import { HttpError } from "./response.js";

/** By default, the source that the path names. */
export function sourceOf({ runtime, scope }: Call, id = String(scope.sources)): Source {
  const source = runtime.sources.get(id);
  if (source) return source;
  throw new HttpError(404, "not-found", `No dataset ${show(id)} is configured.`);
}

/** For routes that have no `unknown` to answer with. */
export function requireTenant({ caller }: Call, { id, isPerTenant }: Source): void {
  if (!isPerTenant || caller.tenant != null) return;
  throw new HttpError(403, "no-tenant", `${show(id)} is per tenant, and this request has none.`);
}

async function peek(call: Call): Promise<FreshnessSnapshot & { datasets: Dataset[] }> {
  const { freshness, runtime, scope } = call;
  const { dashboard, sources = [] } = scope;
  if (dashboard !== undefined && !runtime.dashboards.has(dashboard)) {
    throw new HttpError(404, "not-found", `No dashboard ${show(dashboard)} is configured.`);
  }
  for (const id of [sources].flat()) sourceOf(call, id);

  const snapshot = await freshness.peek(scope);
  const slas = dashboard === undefined ? undefined : runtime.dashboards.get(dashboard);
  const datasets = snapshot.sources.map((reading) => {
    const source = sourceOf(call, reading.id);
    const sla = slas?.get(source) ?? source.sla;
    return toDataset(reading, { origin: source.origin, sla }, Date.parse(snapshot.now));
  });
  return { ...snapshot, datasets };
}

/** A reading that this request took itself. */
export function justTaken(call: Call, reading: SourceFreshness): Dataset {
  const dataset = toDataset(reading, sourceOf(call), call.runtime.settings.now());
  const isColumnMax = !reading.problem && dataset.asOfSource === "probed_column_max";
  return isColumnMax ? { ...dataset, asOfSource: "column_max" } : dataset;
}

export async function listDatasets(call: Call): Promise<object> {
  const { now, datasets } = await peek(call);
  return { now, datasets };
}

export async function getDataset(call: Call): Promise<Dataset | undefined> {
  return (await peek(call)).datasets[0];
}

export async function measureDataset(call: Call): Promise<Dataset> {
  return justTaken(call, await call.freshness.measure(sourceOf(call).id, call.caller));
}

export async function listDashboards({ freshness, runtime, scope, caller }: Call): Promise<object> {
  // One look at the store serves every dashboard.
  const { now, sources } = await freshness.peek(scope);
  const inScope = new Set(sources.map(({ id }) => id));
  const dashboards = [...runtime.dashboards].flatMap(([id, slas]) => {
    const ids = [...slas.keys()].map((source) => source.id);
    // `authorize` was asked about the scope only.
    if (!ids.every((source) => inScope.has(source))) return [];
    const { items } = runtime.select({ dashboard: id, ...caller });
    const verdicts = items.map((item) => runtime.assessItem(item, Date.parse(now)));
    return [{ id, ...rollUpVerdicts(verdicts), sources: ids }];
  });
  return { now, dashboards };
}

export async function getDashboard(call: Call): Promise<object> {
  const { dashboard, now, status, worst, datasets } = await peek(call);
  return { id: dashboard, now, status, worst, datasets };
}
