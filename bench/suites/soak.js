import { setTimeout as sleep } from "node:timers/promises";
import { projectWith, residentMb, startServe } from "../command.js";
import { createTables, sourcesFor } from "../database.js";
import { median } from "../measure.js";
import { atMost, within } from "../results.js";

const MINUTES = 10;
const CLIENTS = 8;
/** `cacheTtl` and `wait`: for so long after the last good check, its reading may be given as it is. */
const GRACE_MS = 16_000;

/** Load on `serve` while its database is killed for 40 seconds in every 2 minutes. */
export async function* run(server) {
  const tables = await createTables(server, "soak", 50, 10);
  const sources = sourcesFor(tables);
  // Its pipeline stops for good, and its deadline falls in the first outage.
  sources.soak_0.sla = "140s";
  const [{ newest }] = await server.sql("SELECT max(updated_at) AS newest FROM soak_0");
  await server.sql("CHECKPOINT");
  const { child, url } = await startServe(projectWith({ database: server.url, sources }));

  const endsAtMs = Date.now() + MINUTES * 60_000;
  const seen = { answers: 0, errors: 0, falseFresh: 0, unknown: 0, outages: 0, recoveries: 0 };
  let downSinceMs = Infinity;
  let last;

  async function client() {
    while (Date.now() < endsAtMs) {
      const [askedMs, wasDownSinceMs] = [Date.now(), downSinceMs];
      const response = await fetch(`${url}/api/freshness`).catch(() => undefined);
      seen.answers++;
      if (response?.status !== 200) {
        seen.errors++;
        await response?.body.cancel();
        continue;
      }
      last = await response.json();
      const hasNoEvidence = askedMs > wasDownSinceMs + GRACE_MS && downSinceMs === wasDownSinceMs;
      for (const { id, status } of last.sources) {
        const isLate = id === "soak_0" && askedMs > newest.getTime() + 140_000;
        if (status === "fresh" && (isLate || hasNoEvidence)) seen.falseFresh++;
      }
      if (last.sources[1].status === "unknown") seen.unknown++;
    }
  }

  async function faults() {
    while (Date.now() + 119_000 < endsAtMs + 5000) {
      await sleep(55_000);
      await server.kill();
      downSinceMs = Date.now();
      seen.outages++;
      await sleep(40_000);
      downSinceMs = Infinity;
      await server.restart();
      await sleep(20_000);
      if (last.sources.slice(1).every(({ status }) => status === "fresh")) seen.recoveries++;
    }
  }

  const samplesMb = [];
  const sampler = setInterval(() => samplesMb.push(residentMb(child.pid)), 5000);
  await Promise.all([faults(), ...Array.from({ length: CLIENTS }, client)]);
  clearInterval(sampler);
  child.kill();

  const [earlyMb, lateMb] = [median(samplesMb.slice(12, 36)), median(samplesMb.slice(-24))];
  yield* [
    atMost(`snapshots of 50 sources in ${MINUTES} minutes`, seen.answers),
    atMost("of them unknown, in an outage", seen.unknown),
    atMost("answers other than 200", seen.errors, 0),
    atMost("false `fresh`", seen.falseFresh, 0),
    atMost(
      `of ${seen.outages} outages, not recovered from in 20 s`,
      seen.outages - seen.recoveries,
      0,
    ),
    within("resident in minutes 9 and 10", lateMb, ["minutes 2 and 3", earlyMb], undefined, "MB"),
  ];
}
