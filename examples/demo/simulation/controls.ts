import express from "express";
import { freshness } from "../server/freshness";
import { connection } from "./database";
import { deleteLogRow, pipelines, type PipelineId } from "./pipelines";

export interface SimulationState {
  isDatabaseUp: boolean;
  pipelines: { id: PipelineId; isRunning: boolean; ageHours: number }[];
}

const ids = Object.keys(pipelines) as PipelineId[];
const stopped = new Set<PipelineId>();

export function simulationState(): SimulationState {
  return {
    isDatabaseUp: connection.isUp,
    pipelines: ids.map((id) => ({
      id,
      isRunning: !stopped.has(id),
      ageHours: pipelines[id].ageHours,
    })),
  };
}

async function runIfAble(id: PipelineId): Promise<void> {
  if (connection.isUp && !stopped.has(id)) await pipelines[id].run();
}

export async function startPipelines(): Promise<void> {
  for (const id of ids) {
    await runIfAble(id);
    setInterval(() => runIfAble(id).catch(console.error), pipelines[id].everyMs);
  }
}

// Damage stops its pipeline too, or the next run would repair it before anyone had looked.
const actions = new Map<string, () => unknown>();
for (const id of ids) {
  actions.set(`stop ${id}`, () => stopped.add(id));
  actions.set(`resume ${id}`, () => {
    stopped.delete(id);
    return runIfAble(id);
  });
  actions.set(`age ${id}`, () => {
    stopped.add(id);
    return pipelines[id].age();
  });
}
actions.set("delete log row", () => {
  stopped.add("inventory");
  return deleteLogRow();
});
actions.set("take database away", () => (connection.isUp = false));
actions.set("bring database back", () => {
  connection.isUp = true;
  return Promise.all(ids.map(runIfAble));
});

export const controls = express.Router();
controls.get("/", (_, response) => response.json(simulationState()));
controls.post("/", express.json(), async (request, response) => {
  const act = actions.get(request.body?.action);
  if (!act) return response.status(400).json({ actions: [...actions.keys()] });
  await act();
  // New readings at once, rather than when the cached ones expire.
  await Promise.all(ids.map((id) => freshness.measure(id)));
  return response.json(simulationState());
});
