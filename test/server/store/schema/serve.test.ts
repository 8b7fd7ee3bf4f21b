import { mkdirSync, readFileSync } from "node:fs";
import Libsql from "libsql";
import { expect, test } from "vitest";
import { ago, eventually, workspace } from "../../../cli/support.js";

test.each(["0.1.0", "0.2.0"])("serve opens its own store of %s with no name", async (release) => {
  const config = "database: sqlite:app.db\nsources:\n  orders: { sla: 2h, column: at }\n";
  const space = workspace({ "freshness.yml": config, "staging.yml": config });
  space.sql(`CREATE TABLE orders AS SELECT '${ago(0)}' AS at`);
  mkdirSync(space.path(".freshness"));
  const dump = readFileSync(new URL(`release-${release}/serve.sql`, import.meta.url), "utf8");
  space.sql(dump, ".freshness/store.db");

  const { output, stop } = await space.serve();
  await eventually(() => expect(output.stderr).toContain("orders is fresh again after 3 hours"));
  await stop();
  await (await space.serve({}, "--config staging.yml")).stop();

  const db = new Libsql(space.path(".freshness/store.db"));
  const rowsOf = (table) =>
    db.prepare(`SELECT app, count(*) FROM freshness_${table} GROUP BY 1 ORDER BY 1`).raw().all();
  expect(rowsOf("incidents")).toEqual([["freshness", 1]]);
  expect(rowsOf("history")[0]).toEqual(["freshness", 2]);
  db.close();
});
