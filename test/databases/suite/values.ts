import { afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import timestamps from "../../cases/timestamps.json" with { type: "json" };
import { createTable, freshnessOn, NOON, outcomes, read, type Engine } from "./engine.js";

/** Column: its kind, an older value, the newest value. */
const COLUMNS = {
  instant: ["instant", "2026-06-14 23:00:00", "2026-06-15 12:00:00"],
  local: ["local", "2026-06-14 23:00:00", "2026-06-15 12:00:00"],
  micros: ["instant", null, "2026-06-15 12:00:00.999999"],
  repeated_hour: ["instant", null, "2025-11-02 06:30:00"],
  day: ["date", "2026-06-14", "2026-06-15"],
  seconds: ["integer", "999999999", "1781524800"],
  nanos: ["integer", null, "1781524800000999999"],
  real_seconds: ["real", null, "1781524800.5"],
  real_micros: ["real", null, "1781524800000000"],
  decimal_seconds: ["decimal", null, "1781524800.25"],
  text: ["text", "2026-06-14T14:00:00+02:00", "2026-06-15T14:00:00+02:00"],
  placeholder: ["local", "2026-06-15 12:00:00", "9999-12-31 00:00:00"],
  nothing: ["instant", null, null],
} as const;

export function describeValues(engine: Engine) {
  beforeAll(async () => {
    const columns = Object.entries(COLUMNS);
    await createTable(
      engine,
      "kinds",
      Object.fromEntries(columns.map(([name, [kind]]) => [name, kind])),
      [2, 1].map((at) => columns.map(([, values]) => values[at])),
    );
    await createTable(engine, "empty_table", { at: "instant" });
    await createTable(
      engine,
      "cases",
      { id: "integer", as_text: "text", as_number: "decimal" },
      timestamps.cases.map(({ value }, id) =>
        typeof value === "number" ? [`${id}`, null, `${value}`] : [`${id}`, value, null],
      ),
    );
  });
  afterEach(() => vi.unstubAllEnvs());

  const column = (name: string, timeZone?: string) => ({ table: "kinds", column: name, timeZone });

  describe.each([
    ["UTC", 0],
    ["America/Los_Angeles", 420],
    ["Asia/Tokyo", -540],
  ])("in a process in %s", (zone, offsetMinutes) => {
    test("reads the newest value of each column type", async () => {
      vi.stubEnv("TZ", zone);
      expect(new Date(NOON).getTimezoneOffset()).toBe(offsetMinutes);
      const snapshot = await freshnessOn(engine.database, {
        ...Object.fromEntries(Object.keys(COLUMNS).map((name) => [name, column(name)])),
        instant_in_berlin: column("instant", "Europe/Berlin"),
        local_in_berlin: column("local", "Europe/Berlin"),
        day_in_sydney: column("day", "Australia/Sydney"),
        empty_table: { column: "at" },
      }).load();

      expect(outcomes(snapshot)).toEqual({
        instant: NOON,
        local: NOON,
        micros: engine.dialect.lacks?.includes("fractions") ? NOON : "2026-06-15T12:00:00.999Z",
        repeated_hour: "2025-11-02T06:30:00.000Z",
        day: "2026-06-15T00:00:00.000Z",
        seconds: NOON,
        nanos: NOON,
        real_seconds: "2026-06-15T12:00:00.500Z",
        real_micros: NOON,
        decimal_seconds: "2026-06-15T12:00:00.250Z",
        text: NOON,
        placeholder: "future-timestamp",
        nothing: "no-rows",
        instant_in_berlin: NOON,
        local_in_berlin: "2026-06-15T10:00:00.000Z",
        day_in_sydney: "2026-06-14T14:00:00.000Z",
        empty_table: "no-rows",
      });
      const days = snapshot.sources.filter(({ asOfDay }) => asOfDay === "2026-06-15");
      expect(days.map(({ id }) => id)).toEqual(["day", "day_in_sydney"]);
      expect(snapshot.sources.map(({ status }) => status)).not.toContain("fresh");
    });

    test("reads every kind of text and number", async () => {
      vi.stubEnv("TZ", zone);
      const sources = timestamps.cases.map(({ value, timeZone }, id) => [
        `case_${id}`,
        {
          table: "cases",
          column: typeof value === "number" ? "as_number" : "as_text",
          where: `id = ${id}`,
          timeZone,
        },
      ]);
      const found = await read(engine.database, Object.fromEntries(sources));
      expect(timestamps.cases.map(({ name }, id) => [name, found[`case_${id}`]])).toEqual(
        timestamps.cases.map(({ name, expect }) => [name, expect.reason ?? expect.asOf]),
      );
    });
  });
}
