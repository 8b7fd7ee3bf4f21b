import { expect, test } from "vitest";
import { limits, type Engine } from "./engine.js";

export interface Statements {
  /** A statement that would run for minutes. */
  endless: string;
  /** A statement that gives the numbers below `count`, in order. */
  numbers: (count: number) => string;
  /** How many statements the server is running, apart from any that asks. */
  running: () => number | Promise<number>;
}

/** What every engine that is reached over a network must do with a long statement or answer. */
export function testStatements(engine: Engine, { endless, numbers, running }: Statements) {
  const failureOf = (work) =>
    work.then(
      () => "answered",
      (error) => engine.database.classify(error),
    );

  test("the server stops a statement at its time limit", async () => {
    const work = engine.database.query(endless, limits({ timeoutMs: 300 }));
    expect(await failureOf(work)).toBe("timeout");
    await expect.poll(running, { timeout: 20_000 }).toBe(0);
  });

  test("gives every row of a long answer", async () => {
    const rows = await engine.database.query(numbers(250), limits());
    expect(rows.map(([number]) => Number(number))).toEqual([...Array(250).keys()]);
  });
}

export function testCancelling(engine: Engine, { endless, running }: Statements) {
  test("a statement that nobody waits for any more is cancelled on the server", async () => {
    const stop = new AbortController();
    const work = engine.database.query(endless, limits({ signal: stop.signal }));
    await expect.poll(running, { timeout: 20_000 }).toBe(1);
    stop.abort();
    expect(await work.catch((error) => engine.database.classify(error))).toBe("timeout");
    await expect.poll(running, { timeout: 20_000 }).toBe(0);
  });
}
