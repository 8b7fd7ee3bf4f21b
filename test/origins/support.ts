import { onTestFinished, vi } from "vitest";
import { parseConfig } from "../../packages/server/config/config.js";
import { createChecker } from "../../packages/server/origins/checker.js";

/** Checks of one source, at a depth that the test chooses. Each tenant's memo is kept between them. */
export function checkerOf(database, options: object, timeoutMs = 60_000) {
  const { sources } = parseConfig({
    database,
    sources: { source: { sla: "2h", ...options } },
  }).definitions;
  const checker = createChecker({ waitMs: timeoutMs, timeoutMs });
  const memos = new Map();
  function checkAll(depth, tenants) {
    const requests = tenants.map((tenant) => {
      memos.set(tenant, memos.get(tenant) ?? {});
      const { promise, resolve } = withResolvers();
      const given = typeof depth === "string" ? { kind: depth } : depth;
      return {
        source: sources.get("source"),
        tenant,
        depth: given,
        memo: memos.get(tenant),
        promise,
        resolve,
      };
    });
    checker(requests, (request: any, finding) => request.resolve(finding));
    return Promise.all(requests.map(({ promise }) => promise));
  }
  return { checkAll, check: async (depth = "whole" as any) => (await checkAll(depth, [null]))[0] };
}

function withResolvers() {
  let resolve;
  const promise = new Promise<any>((done) => (resolve = done));
  return { promise, resolve };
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
