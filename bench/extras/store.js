import assert from "node:assert/strict";
import pg from "pg";
import { postgres } from "../../dist/databases/postgres/index.js";
import { buildReport, createMonitor } from "../../dist/monitor/index.js";
import { createFreshness, createHandler } from "../../dist/server/index.js";
import { timed } from "../measure.js";
import { atSizes, numbered } from "./sizes.js";

const DAY_MS = 86_400_000;

/** What a monitor leaves of sources whose newest record moves on at this interval. */
function writeHistory(server, ids, days, everyMs) {
  const nowMs = Date.now();
  return server.sql(`INSERT INTO freshness_history
      (source, from_ms, until_ms, checked_at_ms, as_of_ms, warn_at_ms, stale_at_ms)
    SELECT id, at, at + ${everyMs + 75_000}, at + ${everyMs - 60_000}, at - 5000, at + 7200000, at + 10800000
    FROM unnest('{${ids.join(",")}}'::text[]) AS id,
      generate_series(${nowMs - days * DAY_MS}, ${nowMs}, ${everyMs}) AS at;
    ANALYZE freshness_history`);
}

export async function* measure(server) {
  const pool = new pg.Pool({ connectionString: server.url });
  const database = postgres(pool);
  async function instance(prefix, count, source = { sla: "2h" }) {
    const sources = numbered(prefix, count, () => source);
    const freshness = createFreshness({ database, store: database, sources, onError() {} });
    await freshness.setup();
    return [freshness, Object.keys(sources)];
  }

  yield atSizes(
    "`record` into the log with a store, one after another",
    [50, 500],
    "loads",
    async (count) => {
      const [freshness, ids] = await instance("log", count);
      return timed(async () => {
        for (const id of ids)
          assert.equal((await freshness.record(id, { asOf: new Date() })).status, "fresh");
      });
    },
  );

  yield atSizes("the history route, a new reading every minute", [9, 90], "days", async (days) => {
    const [freshness, ids] = await instance(`stream${days}_`, 1);
    await writeHistory(server, ids, days, 60_000);
    const handler = createHandler(freshness, { authorize: () => true });
    const from = new Date(Date.now() - days * DAY_MS).toISOString();
    const url = `http://localhost/api/freshness/v1/datasets/${ids[0]}/history?from=${from}`;
    return timed(async () => assert.ok((await (await handler(new Request(url))).json()).isMerged));
  });

  yield atSizes(
    "`report` on 90 days of hourly loads",
    [50, 500],
    "sources",
    async (count) => {
      const [freshness, ids] = await instance(`hourly${count}_`, count);
      await writeHistory(server, ids, 90, 3_600_000);
      return timed(async () =>
        assert.ok((await buildReport(freshness, { days: 90 })).sources[0].cadence),
      );
    },
    3,
  );

  let run = 0;
  yield atSizes(
    "a monitor pass in which every source turns stale",
    [500, 5000],
    "alerts",
    (count) => async () => {
      const [freshness] = await instance(`late${run++}_`, count, {
        sla: "2h",
        read: () => Date.now() - DAY_MS,
      });
      let delivered = 0;
      const monitor = createMonitor(freshness, { notify: async () => ++delivered });
      const ms = await timed(() => monitor.runOnce())();
      assert.equal(delivered, count);
      return ms;
    },
    1,
  );
  await pool.end();
}
