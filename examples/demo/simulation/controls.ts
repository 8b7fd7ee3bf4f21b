import express from "express";
import { REGIONS, workspaces, type Workspace } from "../app/shop";
import { freshness } from "../server/freshness";
import { connection, query } from "./database";
import * as pipelines from "./pipelines";
import { FEEDS, type Feed } from "./pipelines";

export interface SimulationState {
  isDatabaseUp: boolean;
  stopped: Feed[];
}

const stopped = new Set<string>();
const keyOf = (feed: Feed, workspace: Workspace) =>
  feed === "inventory" ? feed : `${workspace} ${feed}`;
const isRunning = (feed: Feed, workspace: Workspace) => !stopped.has(keyOf(feed, workspace));

export function simulationState(workspace: Workspace): SimulationState {
  return {
    isDatabaseUp: connection.isUp,
    stopped: FEEDS.filter((feed) => !isRunning(feed, workspace)),
  };
}

/** A sync is logged whether or not it finds a refund. */
async function syncRefunds(workspace: Workspace) {
  if (!isRunning("sync", workspace)) return;
  if (isRunning("refunds", workspace)) await pipelines.loadRefunds(workspace);
  await pipelines.logSync(workspace, "ok");
}

/** Loads what is missing, unless the feed is stopped. */
async function run(feed: Feed, workspace: Workspace): Promise<unknown> {
  if (!isRunning(feed, workspace)) return;
  if (feed === "inventory") return pipelines.countStock();
  if (feed === "refunds" || feed === "sync") return syncRefunds(workspace);
  if (feed === "finance") return pipelines.loadLedger(workspace);
  if (!isRunning("orders", workspace)) return;
  const regions = REGIONS.filter((region) => region !== "Europe" || isRunning("europe", workspace));
  return pipelines.loadOrders(workspace, regions);
}

/** Damage stops its feed too, or the next run would repair it before anyone had looked. */
const stop = (feed: Feed, damage?: (workspace: Workspace) => unknown) => (workspace: Workspace) => {
  stopped.add(keyOf(feed, workspace));
  return damage?.(workspace);
};

const resume = (feed: Feed) => (workspace: Workspace) => {
  stopped.delete(keyOf(feed, workspace));
  return run(feed, workspace);
};

const setNotice = (tenant: Workspace, text: string | null) =>
  freshness.setNotice("orders", text === null ? null : { text }, { tenant });

/** Takes new readings at once, and rebuilds the mart, so that nobody has to wait. */
async function catchUp(tenant: Workspace) {
  for (const id of ["orders", "inventory", "sync_runs", "refunds", "finance"] as const) {
    await freshness.measure(id, { tenant });
  }
  if (connection.isUp) await pipelines.buildBestSellers(tenant);
}

/** Aurora is well, Birch's sync is dead, and Copper's ledger waits for its first load. */
async function startOver() {
  connection.isUp = true;
  stopped.clear();
  await stop("finance", pipelines.emptyLedger)("copper");
  await stop("orders", async (birch) => {
    await query("DELETE FROM orders WHERE workspace = $1", [birch]);
    await pipelines.loadOrders(birch, REGIONS, 7);
  })("birch");
  for (const workspace of workspaces) {
    for (const feed of FEEDS) await run(feed, workspace);
    await catchUp(workspace);
    await setNotice(workspace, null);
  }
  await setNotice("birch", "Your shop's connection has expired. Reconnect it to resume the sync.");
}

const actions = {
  "stop orders": stop("orders"),
  "age orders": stop("orders", (workspace) => pipelines.ageOrders(workspace, REGIONS, 1)),
  "resume orders": async (workspace: Workspace) => {
    await resume("orders")(workspace);
    await setNotice(workspace, null);
  },
  "stop europe": stop("europe", (workspace) => pipelines.ageOrders(workspace, ["Europe"], 3)),
  "resume europe": resume("europe"),
  "post notice": (workspace: Workspace) =>
    setNotice(workspace, "Our payment provider is having trouble. No order is lost."),
  "end notice": (workspace: Workspace) => setNotice(workspace, null),
  "stop inventory": stop("inventory"),
  "age inventory": stop("inventory", pipelines.ageStock),
  "load 3 rows": stop("inventory", () => pipelines.ageStock().then(() => pipelines.countStock(3))),
  "empty inventory": stop("inventory", pipelines.emptyStock),
  "resume inventory": resume("inventory"),
  "stop refunds": stop("refunds", (workspace) => pipelines.dropRefunds(workspace, 24)),
  "resume refunds": resume("refunds"),
  "stop sync": stop("sync", pipelines.ageSync),
  "fail sync": stop("sync", async (workspace) => {
    await pipelines.ageSync(workspace);
    await pipelines.logSync(workspace, "failed");
  }),
  "resume sync": resume("sync"),
  "stop finance": stop("finance"),
  "age finance": stop("finance", pipelines.ageLedger),
  "resume finance": resume("finance"),
  "take database away": () => (connection.isUp = false),
  "bring database back": async () => {
    connection.isUp = true;
    for (const workspace of workspaces) await run("orders", workspace);
  },
  "start over": startOver,
};

export type Action = keyof typeof actions;

let queue: Promise<unknown> = Promise.resolve();

/** One job at a time, so that none sees another's work half done. */
function inTurn(job: () => Promise<void>): Promise<void> {
  const done = queue.then(job);
  queue = done.catch(() => {});
  return done;
}

function every(periodMs: number, job: (workspace: Workspace) => Promise<unknown>) {
  setTimeout(async () => {
    await inTurn(async () => {
      if (connection.isUp) for (const workspace of workspaces) await job(workspace);
    }).catch(console.error);
    every(periodMs, job);
  }, periodMs);
}

export async function startSimulation(): Promise<void> {
  await startOver();
  every(5000, (workspace) => run("orders", workspace));
  every(15_000, pipelines.buildBestSellers);
  every(15_000, syncRefunds);
  every(60_000, (workspace) => run("finance", workspace));
  every(300_000, (workspace) => run("inventory", workspace));
}

export const controls = express.Router();
controls.get("/", (_, response) => response.json(simulationState(response.locals.workspace)));
controls.post("/", express.json(), async (request, response) => {
  const workspace: Workspace = response.locals.workspace;
  const action: Action = request.body?.action;
  if (!Object.hasOwn(actions, action)) {
    return response.status(400).json({ actions: Object.keys(actions) });
  }
  await inTurn(async () => {
    await actions[action](workspace);
    await catchUp(workspace);
  });
  return response.json(simulationState(workspace));
});
