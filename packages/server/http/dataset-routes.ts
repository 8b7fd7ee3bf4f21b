import { rollUpVerdicts, type FreshnessSnapshot, type SourceFreshness } from "../../core/shared.js";
import { show } from "../config/options.js";
import type { Selected } from "../registry/scope.js";
import { requireSource, sourceOf, type Call, type Route } from "./call.js";
import { toDataset, type Dataset } from "./dataset.js";
import { HttpError, respondJson } from "./response.js";

async function peekDatasets(call: Call): Promise<[FreshnessSnapshot, Dataset[]]> {
  const { freshness, runtime, scope } = call;
  const { dashboard, sources = [] } = scope;
  if (dashboard !== undefined && !runtime.dashboards.has(dashboard)) {
    throw new HttpError(404, "not-found", `No dashboard ${show(dashboard)} is configured.`);
  }
  for (const id of [sources].flat()) requireSource(runtime, id);

  const snapshot = await freshness.peek(scope);
  const slas = dashboard === undefined ? undefined : runtime.dashboards.get(dashboard);
  const moment = { nowMs: Date.parse(snapshot.now), isJustTaken: false };
  const datasets = snapshot.sources.map((reading) => {
    const source = requireSource(runtime, reading.id);
    return toDataset(reading, { ...source, sla: slas?.get(source) ?? source.sla }, moment);
  });
  return [snapshot, datasets];
}

export function respondJustTaken(call: Call, reading: SourceFreshness): Response {
  const moment = { nowMs: call.runtime.settings.now(), isJustTaken: true };
  return respondJson(toDataset(reading, sourceOf(call), moment));
}

export const listDatasets: Route = async (call) => {
  const [{ now }, datasets] = await peekDatasets(call);
  return respondJson({ now, datasets });
};

export const getDataset: Route = async (call) => {
  const [, [dataset]] = await peekDatasets(call);
  return respondJson(dataset);
};

export const measureDataset: Route = async (call) =>
  respondJustTaken(call, await call.freshness.measure(sourceOf(call).id, call.caller));

export const listDashboards: Route = async ({ freshness, runtime, scope, caller }) => {
  // One look at the store serves every dashboard.
  const { now, sources } = await freshness.peek(scope);
  const inScope = new Set(sources.map(({ id }) => id));
  const verdictOf = (item: Selected) => runtime.assessItem(item, Date.parse(now));
  const dashboards = [...runtime.dashboards].flatMap(([id, slas]) => {
    const ids = [...slas.keys()].map((source) => source.id);
    // `authorize` was asked about the scope only.
    if (!ids.every((source) => inScope.has(source))) return [];
    const { items } = runtime.select({ dashboard: id, ...caller });
    return [{ id, ...rollUpVerdicts(items.map(verdictOf)), sources: ids }];
  });
  return respondJson({ now, dashboards });
};

export const getDashboard: Route = async (call) => {
  const [{ dashboard, now, status, worst }, datasets] = await peekDatasets(call);
  return respondJson({ id: dashboard, now, status, worst, datasets });
};
