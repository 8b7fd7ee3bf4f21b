import { describe, expect, test } from "vitest";
import { MINUTE, T0 } from "../server/support.js";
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
  test.each([
    ["open", {}],
    ["muted", { mute: (source) => source.id === "stream" }],
  ])("is told to its owner while an upstream incident is %s", async (_, options) => {
    const { boot, load } = world(
      { ...pair, stream: { sla: "2h", owner: "ingest" } },
      { dashboards: { ops: { stream: "15m" } } },
    );
    const { through, told } = boot(options);
    await through(0, 190, (minute) => load("stream", minute - 20));
    expect(about("mart", told())).toEqual(["opened mart at 121", "escalated mart at 181"]);
  });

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
