import { describe, expect, test } from "vitest";
import { MINUTE, T0 } from "../server/support.js";
import { newStore } from "./stores.js";
import { world } from "./support.js";

const DAY = 1440;
const sources = {
  stream: { sla: "1h", owner: "ingest" },
  mart: { sla: "2h", owner: "analytics", dependsOn: ["stream"] },
  cube: { sla: "2h", owner: "analytics", dependsOn: ["mart"] },
};
const pair = { stream: sources.stream, mart: sources.mart };
const about = (id, lines) => lines.filter((line) => line.includes(id));

describe("a dead upstream source", () => {
  test("is one incident, which lists the marts that go on being built", async () => {
    const { boot, load } = world(sources, { dashboards: { board: ["cube"] } });
    const { through, told, alerts } = boot();
    await through(0, 300, (minute) => {
      if (minute >= 200) load("stream", minute);
      for (const id of ["mart", "cube"]) load(id, minute >= 210 ? minute : minute - (minute % 30));
    });
    expect(told()).toEqual([
      "opened stream at 61",
      "escalated stream at 91",
      "resolved stream at 200",
    ]);
    expect(alerts[0].text).toContain("It affects mart, cube.");
    expect(alerts[0].incidents[0].affects).toEqual(["mart", "cube"]);
    expect(alerts[2].dashboards).toEqual(["board"]);
  });

  test("that lost its newest rows is one incident, though that must first be confirmed", async () => {
    const { boot, load } = world(pair);
    const { through, told } = boot({ confirmAfter: "2m" });
    await through(0, 10, (minute) => {
      if (minute === 5) load("stream", -300);
      load("mart", minute);
    });
    expect(told()).toEqual(["opened stream at 7"]);
  });

  test("that has recovered no longer speaks for a mart that stays late", async () => {
    const { boot, load } = world(pair);
    const { through, told, alerts } = boot();
    await through(0, 200, (minute) => {
      if (minute === 80) load("mart", 80);
      if (minute >= 100) load("stream", minute);
    });
    expect(told().slice(3)).toEqual(["opened mart at 160"]);
    expect(alerts[3].text).toContain("It was built from stream while that was late.");
  });

  test("that is muted for good speaks for nobody", async () => {
    const { boot, load } = world(pair);
    const { through, told } = boot({ mute: "stream" });
    await through(0, 75, (minute) => minute === 70 && load("mart", 70));
    expect(told()).toEqual(["opened mart at 70"]);
  });
});

describe("a mart that is late by its own newest record", () => {
  test.each(["open", "muted"])(
    "is told to its owner while an upstream incident is %s",
    async (state) => {
      const { boot, load } = world(
        { ...pair, stream: { sla: "2h", owner: "ingest" } },
        { dashboards: { ops: { stream: "15m" } }, store: await newStore("sqlite") },
      );
      const { through, told, freshness } = boot();
      const notice = { text: "Known.", mute: true, until: T0 + DAY * MINUTE };
      if (state === "muted") await freshness.setNotice("stream", notice);
      await through(0, 190, (minute) => load("stream", minute - 20));
      expect(about("mart", told())).toEqual(["opened mart at 121", "escalated mart at 181"]);
    },
  );

  test("is told though it was held back before", async () => {
    const { boot, load } = world(pair);
    const { through, told } = boot();
    await through(0, 210, (minute) => minute === 80 && load("mart", 80));
    expect(about("mart", told())).toEqual(["opened mart at 201"]);
  });
});

describe("a mart that is held back", () => {
  async function withOutage(failing, lastMinute) {
    const { boot, load, data } = world(pair);
    const app = boot();
    await app.through(0, 400, (minute) => {
      load("stream", 0);
      load("mart", minute - (minute % 30));
      if (minute < 100 || minute > lastMinute) return;
      for (const id of failing) data[id] = new Error("down");
    });
    return about("mart", app.told());
  }

  test("stays so in an outage of its upstream source's database, however long", async () => {
    expect(await withOutage(["stream", "mart"], 300)).toEqual([]);
  });

  test("stays so in an outage of its own, until the last record seen is past its limit", async () => {
    expect(await withOutage(["mart"], 130)).toEqual([]);
    expect(await withOutage(["mart"], 300)).toEqual(["opened mart at 211"]);
  });

  test("stays so while it is built in time, however long its reading is kept", async () => {
    const { boot, load } = world({ ...pair, mart: { ...pair.mart, cacheTtl: "100m" } });
    const { through, told } = boot();
    await through(0, 500, (minute) => load("mart", minute - (minute % 70)));
    expect(about("mart", told())).toEqual([]);
  });

  test("is told when it loses its rows", async () => {
    const { boot, load, data } = world(pair);
    const { through, told } = boot();
    await through(0, 110, (minute) => (minute < 100 ? load("mart", minute) : (data.mart = null)));
    expect(about("mart", told())).toEqual(["opened mart at 105"]);
  });
});

describe("dependsOn on a healthy mart", () => {
  test("pages nobody for a build from before the first check, until that is late itself", async () => {
    const { boot, load } = world(pair);
    const { through, told } = boot();
    await through(100, 125, (minute) => load("stream", minute));
    expect(told()).toEqual(["opened mart at 121"]);
  });

  test("pages nobody for a column of dates, and says what to add", async () => {
    const { boot, load, data } = world({ ...pair, mart: { ...pair.mart, sla: "50h" } });
    const { at, told, errors } = boot();
    for (let minute = 0; minute < 2 * DAY; minute += 30) {
      load("stream", minute);
      data.mart = new Date(T0 + (minute - DAY) * MINUTE).toISOString().slice(0, 10);
      await at(minute);
    }
    expect(told()).toEqual([]);
    expect(errors.map(({ message }) => message).join()).toContain("loadedAtColumn");
  });
});

describe("a heartbeat that serves 50 tables and stops", () => {
  const ids = Array.from({ length: 50 }, (_, at) => `t${at}`);

  /** It beats until minute 200, and from 500. A table's last row is from before that, or just after. */
  async function stopped(heartbeat, { gap = () => T0 + 200 * MINUTE, resumesAt = 500 } = {}) {
    const table = { sla: "1h", owner: "ops", syncedBy: "heartbeat", quietFor: "7d" };
    const { boot, load, data } = world(
      { ...Object.fromEntries(ids.map((id) => [id, table])), heartbeat },
      { dashboards: { sales: ["t0"] } },
    );
    const app = boot();
    await app.through(195, 510, (minute) => {
      if (minute <= 200 || minute >= resumesAt) load("heartbeat", minute);
      else data.heartbeat = gap();
      if (minute === 210 || minute === 230) load(`t${minute / 10}`, minute);
    });
    return app;
  }

  test("is one incident for the owner of both", async () => {
    const { told, alerts } = await stopped({ sla: "1h", owner: "ops" });
    expect(told()).toEqual([
      "opened heartbeat at 261",
      "escalated heartbeat at 291",
      "resolved heartbeat at 500",
    ]);
    expect(alerts[0].text).toContain("and 40 more. Owner: ops. Dashboards affected: sales.");
    expect(alerts[0].incidents[0].affects).toEqual(ids);
  });

  test.each([
    ["another owner", { sla: "1h", owner: "platform" }],
    ["no limit", { sla: "none", owner: "ops" }],
    ["a longer limit", { sla: "2h", owner: "ops" }],
  ])("is one alert that names it, where it has %s", async (_, heartbeat) => {
    const alerts = (await stopped(heartbeat)).alerts.filter(({ owner }) => owner === "ops");
    expect(alerts.map(({ title }) => title)).toEqual([
      "48 sources are late, waiting for the sync heartbeat",
      "48 sources are stale, waiting for the sync heartbeat",
      "48 sources are fresh again after 4 hours",
    ]);
    expect(alerts[0].incidents[0].text).toBe(
      "t0 is late. It was last synced 61 minutes ago, and its limit is 1 hour. Its newest record is 4 hours 21 minutes old. It waits for its sync, heartbeat.",
    );
  });

  test("pages nobody if it is only empty for a moment", async () => {
    const heartbeat = { sla: "1h", owner: "platform" };
    expect((await stopped(heartbeat, { gap: () => null, resumesAt: 204 })).told()).toEqual([]);
  });
});

describe("a sync", () => {
  const table = { sla: "1h", owner: "ops", syncedBy: "sync", quietFor: "7d" };

  test("that stops is one alert for each owner, whatever the limits of their tables", async () => {
    const { boot, load } = world({
      sync: { sla: "2h", owner: "ops" },
      a: table,
      b: { ...table, sla: "3h" },
      c: { ...table, owner: "sales", sla: "90m" },
      d: { ...table, owner: "sales", sla: "4h" },
    });
    const { through, told, alerts } = boot();
    await through(0, 400, (minute) => minute === 400 && load("sync", 400));
    expect(told()).toEqual([
      "opened a at 61",
      "escalated a at 91",
      "opened c at 91",
      "escalated c at 136",
      "resolved a at 400",
      "resolved c at 400",
    ]);
    for (const { text } of alerts.slice(0, 4)) expect(text).toContain("waits for its sync, sync");
  });

  test("is told itself once the table that named it has rows again", async () => {
    const { boot, load } = world({ sync: { sla: "2h", owner: "ops" }, a: table });
    const { through, told } = boot();
    await through(0, 140, (minute) => minute === 130 && load("a", 130));
    expect(about("sync", told())).toEqual(["opened sync at 130"]);
  });

  test.each([
    ["itself", { sync: "10m" }, "opened a,b at 341"],
    ["a table", { a: "10m" }, "opened b at 341"],
  ])("that always trails a limit on %s is told when it stops", async (_, ops, news) => {
    const sources = { sync: { sla: "9h", owner: "ops" }, a: table, b: table };
    const { boot, load } = world(sources, { dashboards: { ops } });
    const { through, told } = boot();
    await through(0, 350, (minute) => load("sync", Math.min(minute, 300) - 20));
    expect(told().at(-1)).toBe(news);
  });

  test("that is only late does not speak for a table that is stale", async () => {
    const sync = { sla: { warnAfter: "30m", staleAfter: null }, owner: "ops" };
    const { through, told, alerts } = world({ sync, a: table }).boot();
    await through(0, 200);
    expect(told()).toEqual(["opened sync at 31", "opened a at 91"]);
    expect(alerts[1].incidents[0].severity).toBe("critical");
  });

  test("names the dashboards of a mart that is built from its table", async () => {
    const mart = { sla: "1h", owner: "sales", dependsOn: ["a"] };
    const sources = { sync: { sla: "1h", owner: "ops" }, a: table, mart };
    const { boot, load } = world(sources, { dashboards: { board: ["mart"] } });
    const { through, told, alerts } = boot();
    await through(0, 100, (minute) => load("mart", minute));
    expect(told()).toEqual(["opened sync at 61", "escalated sync at 91"]);
    expect(alerts[1].dashboards).toEqual(["board"]);
  });
});

describe("a quiet table", () => {
  const quiet = {
    sync: { sla: "9h", owner: "ops" },
    refunds: { sla: "1h", owner: "ops", syncedBy: "sync", quietFor: "2h" },
  };

  test("is told once nothing has arrived for too long, whatever its sync's incident", async () => {
    const { boot, load } = world(quiet, { dashboards: { ops: { sync: "1m" } } });
    const { through, told, alerts } = boot();
    await through(10, 185, (minute) => load("sync", minute - 4));
    expect(told()).toEqual(["opened sync at 10", "opened refunds at 181"]);
    expect(alerts[1].incidents[0].text).toBe(
      "refunds is late. Syncs run, but nothing has arrived for 3 hours 1 minute. Its last sync was 4 minutes ago.",
    );
  });

  test("opens no incident for a failed run, and tells of it once it is late", async () => {
    const { boot, data } = world(quiet);
    const { through, told, alerts } = boot();
    data.sync = { asOf: T0 + 10 * MINUTE, failedAt: T0 + 20 * MINUTE };
    await through(20, 75);
    expect(told()).toEqual(["opened refunds at 71"]);
    expect(alerts[0].text).toContain("The last sync failed, 51 minutes ago.");
  });

  test("opens none while its first load is awaited, but does once it is emptied", async () => {
    const { boot, data } = world({ a: { sla: "1h", whenEmpty: "first-load" } });
    const { through, told } = boot();
    await through(0, 210, (minute) => (data.a = minute === 200 ? T0 + 200 * MINUTE : null));
    expect(told()).toEqual(["opened a at 206"]);
  });
});
