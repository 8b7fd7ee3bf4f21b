import { onTestFinished, vi } from "vitest";
import { parseConfig } from "../../../packages/server/config/config.js";
import { createChecker } from "../../../packages/server/probe/checker.js";

/** Checks of one source. Each tenant's memo is kept between them. */
export function checkerOf(database, options: object, timeoutMs = 60_000) {
  const { sources } = parseConfig({
    database,
    sources: { source: { sla: "2h", ...options } },
  }).definitions;
  const checker = createChecker({ waitMs: timeoutMs, timeoutMs });
  const memos = new Map();
  function checkAll(tenants, unlessMark?): Promise<any[]> {
    const requests = tenants.map((tenant) => {
      memos.set(tenant, memos.get(tenant) ?? {});
      return { source: sources.get("source"), tenant, unlessMark, memo: memos.get(tenant) };
    });
    return Promise.all(checker(requests));
  }
  return { checkAll, check: async (mark?) => (await checkAll([null], mark))[0] };
}

/** The database, as if each statement took long enough for a check to be worth saving. */
export function costly(database) {
  const now = performance.now.bind(performance);
  let lateMs = 0;
  const spy = vi.spyOn(performance, "now").mockImplementation(() => now() + lateMs);
  onTestFinished(() => spy.mockRestore());
  return {
    ...database,
    query: (sql, limits) => database.query(sql, limits).finally(() => (lateMs += 30)),
  };
}
