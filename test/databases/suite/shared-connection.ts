import { expect, test } from "vitest";
import { limits, type Engine } from "./engine.js";

export interface SharedConnection {
  /** A statement of a few milliseconds. */
  brief: string;
  /** A statement of the app's that gives the cell "mine", and takes long enough to be hit. */
  own: string;
}

export const BRIEF_ON_POSTGRES: SharedConnection = {
  // It takes a while to free its memory, and a time limit that is reached meanwhile stays pending.
  brief: "SELECT count(DISTINCT n) FROM (SELECT n FROM generate_series(1, 20000) n GROUP BY n) a",
  own: "SELECT 'mine' AS it",
};

/** For one connection, or a pool of one, that `sql` and `database` share. */
export function testSharedConnection(engine: Engine, { brief, own }: SharedConnection) {
  const outcomeOf = (given: object) =>
    engine.database.query(brief, limits(given)).then(
      () => "answered",
      (error) => engine.database.classify(error),
    );

  /** The limit follows the statement's duration, so that the two keep ending together. */
  async function race(count: number, limitsAt: (ms: number) => object) {
    await outcomeOf({});
    const seen = new Set<string>();
    for (let round = 0, ms = 1; round < count || seen.size < 2; round++) {
      const outcome = await outcomeOf(limitsAt(Math.ceil(ms)));
      seen.add(outcome);
      ms *= outcome === "answered" ? 0.95 : seen.has("answered") ? 1.05 : 2;
      expect(JSON.stringify(await engine.sql(own))).toContain("mine");
    }
    return [...seen].sort();
  }

  test("the app's next query works after a statement that timed out, or just made it", async () => {
    expect(await race(100, (timeoutMs) => ({ timeoutMs }))).toEqual(["answered", "timeout"]);
  });

  test("and after one that was given up, or just was not", async () => {
    const seen = await race(20, (ms) => ({ signal: AbortSignal.timeout(ms) }));
    expect(seen).toEqual(["answered", "timeout"]);
  });
}
