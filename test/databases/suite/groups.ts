import { beforeAll, expect, test } from "vitest";
import { createTable, freshnessOn, type Engine } from "./engine.js";
import { at, iso, withAndWithout } from "./tenants.js";

export function describeGroups(engine: Engine) {
  beforeAll(async () => {
    const rows = [
      ["a", "eu", 17, 16, 15],
      ["a", "us", 17, 9],
      ["a", null, 14, 13],
      ["b", "eu", 8, 7],
      ["b", "asia", 11],
    ] as const;
    await createTable(
      engine,
      "sales",
      { org: "text", region: "text", sold_at: "instant", loaded_at: "instant" },
      [
        ...rows.flatMap(([org, region, ...hours]) =>
          hours.map((hour) => [org, region, at(hour), at(hour)]),
        ),
        ["a", "us", null, null],
      ],
    );
  });

  /** Its problem or its time, then each group with its hour. */
  async function read(options: object, tenants = [undefined]) {
    // An instant's zone must survive every way of reading it.
    const source = { table: "sales", column: "sold_at", timeZone: "Asia/Tokyo", ...options };
    const freshness = freshnessOn(engine.database, { source });
    const snapshots = await Promise.all(
      tenants.map((tenant) => freshness.load(tenant ? { tenant } : {})),
    );
    const hourOf = (time) => time && new Date(time).getUTCHours();
    return snapshots.map(({ sources: [{ asOf, problem, groups, lastLoadedAt }] }) =>
      [
        problem?.reason ?? hourOf(asOf),
        ...(groups?.oldest.map(({ key, asOf }) => `${key}:${hourOf(asOf)}`) ?? []),
        ...(lastLoadedAt ? [`loaded:${hourOf(lastLoadedAt)}`] : []),
      ].join(" "),
    );
  }

  const by = "region";
  const tenantColumn = "org";
  const indexes = [
    "sales (sold_at)",
    "sales (loaded_at)",
    "sales (region, sold_at)",
    "sales (org, sold_at)",
    "sales (org, loaded_at)",
    "sales (org, region, sold_at)",
  ];

  withAndWithout(engine, indexes, () => {
    test.each([
      [{ by }, "11 asia:11 null:14 eu:17 us:17"],
      [{ by, where: "org = 'a'", loadedAtColumn: "loaded_at" }, "14 null:14 eu:17 us:17 loaded:17"],
      [{ by, where: "org = 'c'" }, "no-rows"],
      [{ by, expectGroups: ["eu", "us"] }, "17 eu:17 us:17"],
      [{ by, expectGroups: ["asia"], loadedAtColumn: "loaded_at" }, "11 asia:11 loaded:11"],
      [{ by, expectGroups: ["eu", "US"] }, "missing-group US:null eu:17"],
      [{ minRows: 3 }, "16"],
      [{ minRows: 10, loadedAtColumn: "loaded_at" }, "7 loaded:17"],
      [{ minRows: 11 }, "too-few-rows"],
      [{ by, minRows: 2 }, "too-few-rows asia:null us:9 null:13 eu:16"],
      [{ by, minRows: 2, expectGroups: ["eu", "us"] }, "9 us:9 eu:16"],
    ])("%j gives %s", async (options, expected) => {
      expect(await read(options)).toEqual([expected]);
    });

    test.each([
      [{ by }, "14 null:14 eu:17 us:17", "8 eu:8 asia:11", "no-rows"],
      [
        { by, loadedAtColumn: "loaded_at" },
        "14 null:14 eu:17 us:17 loaded:17",
        "8 eu:8 asia:11 loaded:11",
        "no-rows",
      ],
      [
        { by, expectGroups: ["eu", "us"] },
        "17 eu:17 us:17",
        "missing-group us:null eu:8",
        "missing-group eu:null us:null",
      ],
      [{ minRows: 4 }, "15", "too-few-rows", "no-rows"],
      [{ by, minRows: 2 }, "9 us:9 null:13 eu:16", "too-few-rows asia:null eu:7", "no-rows"],
      [
        { by, minRows: 3, expectGroups: ["eu"] },
        "15 eu:15",
        "too-few-rows eu:null",
        "missing-group eu:null",
      ],
    ])("%j counts in each tenant, together or alone", async (options, ...expected) => {
      expect(await read({ tenantColumn, ...options }, ["a", "b", "c"])).toEqual(expected);
      expect(await read({ tenantColumn, ...options }, ["b"])).toEqual([expected[1]]);
    });

    test("a late group makes the source late", async () => {
      const source = { table: "sales", column: "sold_at", by };
      const [found] = (await freshnessOn(engine.database, { source }).load()).sources;
      expect(found).toMatchObject({ status: "stale", asOf: iso(11), groups: { count: 4 } });
    });
  });
}
