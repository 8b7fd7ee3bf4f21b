import { expect, test } from "vitest";
import { propose } from "../../packages/cli/inspect/propose.js";
import { memory, T0, iso, HOUR } from "../server/support.js";

test.each([
  ["has rows", `INSERT INTO t VALUES ('${iso(T0 - HOUR)}', NULL, NULL)`, "source"],
  ["is empty", "", "cause"],
])("init pays for one query on a billed table that %s", async (_, rows, outcome) => {
  const { database } = memory(`CREATE TABLE t (loaded_at, updated_at, created_at); ${rows}`);
  const billed = { ...database, billed: true };
  const table = { name: ["t"], isView: false, comment: null };
  expect(await propose(billed, table, { serverZone: null, nowMs: T0 })).toHaveProperty(outcome);
  expect(database.statements.filter((sql) => sql.includes("FROM `t`"))).toHaveLength(1);
});
