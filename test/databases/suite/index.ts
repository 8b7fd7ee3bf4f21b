import { afterAll, beforeAll, describe } from "vitest";
import { describeChanges } from "./changes.js";
import type { Connected, Dialect, Engine } from "./engine.js";
import { describeGroups } from "./groups.js";
import { describeLog } from "./log.js";
import { describeSources } from "./sources.js";
import { describeTenants } from "./tenants.js";
import { describeTimes } from "./times.js";
import { describeValues } from "./values.js";

// The log comes before the plans: libsql leaves an EXPLAIN open, which blocks DROP TABLE.
const PARTS = {
  values: describeValues,
  log: describeLog,
  tenants: describeTenants,
  groups: describeGroups,
  changes: describeChanges,
  times: describeTimes,
  sources: describeSources,
};

/**
 * The tests that every engine passes. `connect` gives an empty database, and `more` adds tests
 * that share it.
 */
export function describeEngine(
  title: string,
  dialect: Dialect,
  connect: () => Promise<Connected>,
  { parts = Object.keys(PARTS), more }: { parts?: string[]; more?: (engine: Engine) => void } = {},
) {
  describe(`${title}`, () => {
    const engine = { dialect } as Engine;
    beforeAll(async () => {
      Object.assign(engine, await connect());
    });
    afterAll(() => engine.close?.());
    for (const part of parts.filter(
      (part) => part !== "log" || !dialect.lacks?.includes("log-writer"),
    ))
      describe(`${part}`, () => PARTS[part](engine));
    more?.(engine);
  });
}
