import { expect, test } from "vitest";
import { NOON, read, type Engine } from "./engine.js";

/** For Postgres and DuckDB, in a session in Asia/Kolkata. */
export function testSessionZone(engine: Engine) {
  test("a time that is said to be in UTC is refused where it follows the session's zone", async () => {
    await engine.sql(`CREATE TABLE two_kinds AS
      SELECT TIMESTAMPTZ '2026-06-15 12:00:00+00' AS zoned, TIMESTAMP '2026-06-15 12:00:00' AS wall`);
    await engine.sql(`CREATE VIEW of_two_kinds AS
      SELECT zoned, wall, CAST(zoned AS timestamp) AS converted FROM two_kinds`);
    const view = (column, more = {}) => ({ table: "of_two_kinds", column, ...more });
    expect(
      await read(engine.database, {
        converted: view("converted"),
        truncated: { table: "two_kinds", expression: "date_trunc('day', zoned)" },
        loaded: view("zoned", { loadedAtColumn: "converted", quietFor: null }),
        declared: view("converted", { timeZone: "Asia/Kolkata" }),
        zoned: view("zoned"),
        wall: view("wall"),
      }),
    ).toEqual({
      converted: "no-time-zone",
      // It has its own offset, so it is what the app's own queries get.
      truncated: "2026-06-14T18:30:00.000Z",
      loaded: "no-time-zone",
      declared: NOON,
      zoned: NOON,
      wall: NOON,
    });
    // The session is as it was.
    const converted = view("converted", { timeZone: "Asia/Kolkata" });
    expect(await read(engine.database, { converted })).toEqual({ converted: NOON });
  });
}
