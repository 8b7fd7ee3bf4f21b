import { afterEach, expect, test, vi } from "vitest";
import { iso, memory, MINUTE, T0 } from "../support.js";
import { app, tables } from "./support.js";

afterEach(() => vi.useRealTimers());

// A host such as workerd ends a request's timers and calls with it, and tells nobody.
test.each([
  ["its look at the notices", /FROM freshness_notices/],
  ["its look at the readings", /SELECT source_id, tenant, turn/],
  ["its write", /INSERT INTO freshness_history/],
  ["its question to the database", /pragma_database_list/],
])("a request that dies in %s holds up no later one", async (_, statement) => {
  vi.useFakeTimers({ now: T0 });
  let isDying = false;
  const dying = (database) => {
    const unlessDead = (send) => (text, limits) =>
      isDying && statement.test(String(text)) ? new Promise(() => {}) : send(text, limits);
    return {
      ...database,
      query: unlessDead(database.query),
      transact: unlessDead(database.transact),
    };
  };
  const options = {
    store: dying(memory().database),
    database: dying(tables({ orders: T0 }).database),
    sources: { orders: { sla: "2h", column: "at" } },
    now: () => Date.now(),
    wait: "1s",
  };
  const { freshness, only } = app(options, undefined);
  const soon = async (work) => (await Promise.all([work, vi.advanceTimersByTimeAsync(1000)]))[0];
  await soon(freshness.setup());

  isDying = true;
  await soon(only("orders"));
  vi.clearAllTimers();
  isDying = false;
  await vi.advanceTimersByTimeAsync(MINUTE);

  const askedAt = iso(Date.now());
  expect(await soon(only("orders"))).toMatchObject({ status: "fresh", measuredAt: askedAt });
  await vi.advanceTimersByTimeAsync(6000);
  const { sources } = await soon(app(options, undefined).freshness.peek());
  expect(sources[0].measuredAt).toBe(askedAt);
});
