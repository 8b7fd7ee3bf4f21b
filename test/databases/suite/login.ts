import { expect, test } from "vitest";
import type { Database } from "../../../packages/server/database.js";
import { freshnessOn, outcomes, recording } from "./engine.js";

/** `open` gives an engine whose login is refused. `logins` counts them on the server, where it can. */
export function testRefusedLogin(open: () => Database, logins?: () => number) {
  test("a refused login is tried once for eight sources, and the fix says that it was refused", async () => {
    const { database, statements } = recording(open());
    const count = logins ?? (() => statements.length);
    const before = count();
    const sources = Array.from({ length: 8 }, (_, at) => [`table_${at}`, { column: "at" }]);
    const errors: string[] = [];
    const options = { cacheTtl: "0s", onError: ({ message }) => errors.push(message) };
    for (let round = 0; round < 3; round++) {
      const snapshot = await freshnessOn(database, Object.fromEntries(sources), options).load();
      expect(Object.values(outcomes(snapshot))).toEqual(Array(8).fill("unreachable"));
    }
    expect(count() - before).toBeLessThanOrEqual(1);
    expect(errors).toEqual(Array(24).fill(expect.stringContaining("The login was refused.")));
  });
}
