import { rollUpVerdicts, type FreshnessSnapshot, type SourceFreshness } from "../../core/shared.js";
import { describeError } from "../errors.js";
import type { RecordOptions } from "../origins/log.js";
import { ConfigError, show } from "../config/options.js";

import { toDataset, type Dataset } from "./dataset.js";
import { answerWith, HttpError, type Answer } from "./exchange.js";
import { readJson } from "./input.js";
import { sourceOf, type Call, type Route } from "./route.js";

async function peekDatasets(call: Call): Promise<[FreshnessSnapshot, Dataset[]]> {
  const { dashboard, sources = [] } = call.scope;
  if (dashboard !== undefined && !call.runtime.config.dashboards.has(dashboard)) {
    throw new HttpError(404, "not-found", `No dashboard ${show(dashboard)} is configured.`);
  }
  for (const id of [sources].flat()) sourceOf({ ...call, id });

  const snapshot = await call.freshness.peek(call.scope);
  const moment = { nowMs: Date.parse(snapshot.now), isJustTaken: false };
  const datasets = call.runtime.scopes
    .select(call.scope)
    .members.map(({ slot, view }, at) =>
      toDataset(snapshot.sources[at]!, { origin: slot.source.origin, sla: view.sla! }, moment),
    );
  return [snapshot, datasets];
}

function justTaken(call: Call, reading: SourceFreshness): Answer {
  const moment = { nowMs: call.runtime.config.now(), isJustTaken: true };
  return answerWith(toDataset(reading, sourceOf(call), moment));
}

async function recordLoad(call: Call): Promise<Answer> {
  const { id } = sourceOf(call);
  const body = await readJson(call.incoming.request());
  try {
    return justTaken(call, await call.freshness.record(id, body as RecordOptions));
  } catch (error) {
    if (error instanceof ConfigError) throw new HttpError(422, "bad-load", error.message);
    call.runtime.report(describeError(error), { source: id, reason: null });
    throw new HttpError(
      503,
      "not-recorded",
      "The load could not be written to the log; try again.",
    );
  }
}

async function listDashboards(call: Call): Promise<Answer> {
  // One look at the store serves every dashboard.
  const { now, sources } = await call.freshness.peek(call.scope);
  const inScope = new Set(sources.map(({ id }) => id));
  const nowMs = Date.parse(now);
  const dashboards = [...call.runtime.scopes.dashboards].flatMap(([id, { members }]) => {
    const judged = members.map(({ view }) => view.at(nowMs));
    const ids = judged.map((source) => source.id);
    // `authorize` was asked about the scope only.
    return ids.every((member) => inScope.has(member))
      ? [{ id, ...rollUpVerdicts(judged), sources: ids }]
      : [];
  });
  return answerWith({ now, dashboards });
}

export const datasetRoutes: Route[] = [
  {
    method: "GET",
    path: /^\/v1\/datasets$/,
    action: "read",
    async answer(call) {
      const [{ now }, datasets] = await peekDatasets(call);
      return answerWith({ now, datasets });
    },
  },
  {
    method: "GET",
    path: /^\/v1\/datasets\/([^/]*)$/,
    names: "source",
    action: "read",
    answer: async (call) => answerWith((await peekDatasets(call))[1][0]),
  },
  {
    method: "GET",
    path: /^\/v1\/datasets\/([^/]*)\/freshness$/,
    names: "source",
    action: "measure",
    answer: async (call) => justTaken(call, await call.freshness.measure(sourceOf(call).id)),
  },
  {
    method: "POST",
    path: /^\/v1\/datasets\/([^/]*)\/loads$/,
    names: "source",
    action: "record",
    answer: recordLoad,
  },
  { method: "GET", path: /^\/v1\/dashboards$/, action: "read", answer: listDashboards },
  {
    method: "GET",
    path: /^\/v1\/dashboards\/([^/]*)$/,
    names: "dashboard",
    action: "read",
    async answer(call) {
      const [{ now, status, worst }, datasets] = await peekDatasets(call);
      return answerWith({ id: call.id, now, status, worst, datasets });
    },
  },
];
