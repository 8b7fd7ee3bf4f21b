// Runs under Bun or Deno: opens that runtime's own SQLite, and answers calls, one line of JSON each.
import { createInterface } from "node:readline";
import { sqlite } from "../../../packages/databases/sqlite/index.js";

const [module, path] = process.argv.slice(2);
const { Database, DatabaseSync } = await import(module);
const db = new (DatabaseSync ?? Database)(path);
const database = sqlite(db);
const { signal } = new AbortController();

const calls = {
  query: (sql, limits) => database.query(sql, { ...limits, signal }),
  transact: (statements, limits) => database.transact(statements, { ...limits, signal }),
  sql: (text) => db.exec(text),
  // Bun then throws if a statement was left open.
  close: () => db.close(true),
};

createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, name, args } = JSON.parse(line);
  let answer;
  try {
    answer = { id, value: await calls[name](...args) };
  } catch (error) {
    answer = { id, failure: database.classify(error), message: error.message };
  }
  console.log(
    JSON.stringify(answer, (_, it) => (typeof it === "bigint" ? { digits: `${it}` } : it)),
  );
});
