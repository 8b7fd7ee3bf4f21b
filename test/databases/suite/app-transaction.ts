import { expect, test } from "vitest";
import { createTable, limits, NOON, read, type Engine } from "./engine.js";

/** For a single connection that the app uses too: `sql` and `database` must share it. */
export function testAppTransaction(engine: Engine) {
  test("waits for the app's transaction, and neither breaks it nor reads from it", async () => {
    const { database, sql } = engine;
    const insert = (time) => sql(`INSERT INTO shared VALUES (${engine.dialect.instant(time)})`);
    await createTable(engine, "shared", { at: "instant" });
    const sources = { shared: { column: "at" }, absent: { column: "at" } };

    await sql("BEGIN");
    await insert("2026-06-15 12:00:00");
    const error = await database.query("SELECT * FROM absent", limits()).catch((error) => error);
    expect(database.classify(error)).toBe("locked");
    await sql("COMMIT");

    await sql("BEGIN");
    await insert("2026-06-15 17:59:00");
    const during = read(database, sources);
    await new Promise((resolve) => setTimeout(resolve, 100));
    await sql("ROLLBACK");
    expect(await during).toEqual({ shared: NOON, absent: "not-found" });
  });
}
