import { spawn } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import Database from "libsql";
import { describe, expect, onTestFinished, test } from "vitest";
import { EngineError } from "../../../packages/databases/failure.js";
import { sqlite } from "../../../packages/databases/sqlite/index.js";
import { testAppTransaction } from "../../databases/suite/app-transaction.js";
import { SQLITE } from "../../databases/suite/dialects.js";
import { limits, NOON, read } from "../../databases/suite/engine.js";
import { describeEngine } from "../../databases/suite/index.js";

const { resolve } = createRequire(import.meta.url);
const { platform, arch } = process;
const HOST = join(import.meta.dirname, "../support/sqlite-host.ts");

// Bun's install script, where npm runs it, moves the program out of its platform's package.
const UNMOVED_BUN = resolve(
  `@oven/bun-${platform}-${arch === "arm64" ? "aarch64" : arch}/package.json`,
).replace(/package\.json$/, "bin/bun");

// Node 20 has no node:sqlite; Deno's follows Node's.
const RUNTIMES = {
  "bun:sqlite": [
    existsSync(UNMOVED_BUN) ? UNMOVED_BUN : resolve("bun/bin/bun.exe"),
    "--no-install",
  ],
  "node:sqlite": [
    resolve(`@deno/${platform}-${arch}${platform === "linux" ? "-glibc" : ""}/deno`),
    // Deno allows ATTACH only with every permission.
    ..."run --allow-all --sloppy-imports --no-lock".split(" "),
  ],
};

/** The engine with its statements run by `sqlite()` in another runtime. */
async function connect(module: string, path = ":memory:") {
  const [program, ...options] = RUNTIMES[module];
  const host = spawn(program, [...options, HOST, module, path], {
    env: { ...process.env, DENO_NO_UPDATE_CHECK: "1", DO_NOT_TRACK: "1" },
    stdio: ["pipe", "pipe", "inherit"],
  });
  const calls = [];
  host.on("exit", () => calls.forEach(({ reject }) => reject(new Error(`${program} ended`))));
  createInterface({ input: host.stdout }).on("line", (line) => {
    const { id, value, failure, message } = JSON.parse(line, (_, it) =>
      it?.digits ? BigInt(it.digits) : it,
    );
    if (failure) calls[id].reject(new EngineError(failure, message));
    else calls[id].resolve(value);
  });
  const remote =
    (name) =>
    (...args) =>
      new Promise((resolve, reject) => {
        const id = calls.push({ resolve, reject }) - 1;
        host.stdin.write(`${JSON.stringify({ id, name, args })}\n`);
      });
  return {
    database: {
      ...sqlite(new Database(":memory:")),
      query: remote("query"),
      transact: remote("transact"),
    },
    sql: remote("sql"),
    closeDatabase: remote("close"),
    close: () => host.stdin.end(),
  };
}

describe.each(Object.keys(RUNTIMES))("%s", (module) => {
  describeEngine("in memory", SQLITE, () => connect(module), { more: testAppTransaction });

  async function onFile(prepare: (path: string) => void) {
    const folder = mkdtempSync(join(tmpdir(), "freshness-sqlite-"));
    prepare(join(folder, "app.db"));
    const connected = await connect(module, join(folder, "app.db"));
    onTestFinished(() => {
      connected.close();
      rmSync(folder, { recursive: true });
    });
    return connected;
  }

  const orders = { orders: { column: "at" } };

  test("a locked file is waited for without blocking, and a closed one is unreachable", async () => {
    let other;
    const { database, sql, closeDatabase } = await onFile((path) => (other = new Database(path)));
    onTestFinished(() => other.close());
    await sql("PRAGMA busy_timeout = 600000; CREATE TABLE orders (at TEXT)");
    await database.transact([`INSERT INTO orders VALUES ('${NOON}')`], limits());
    other.exec("BEGIN EXCLUSIVE");
    const locked = database.query("SELECT * FROM orders", limits());
    await expect(locked).rejects.toMatchObject({ failure: "locked" });
    other.exec("COMMIT");
    expect(await read(database, orders)).toEqual({ orders: NOON });
    await closeDatabase();
    expect(await read(database, orders)).toEqual({ orders: "unreachable" });
  });

  test("a file that is no database is unreachable", async () => {
    const { database } = await onFile((path) => writeFileSync(path, "id,at\n".repeat(200)));
    expect(await read(database, orders)).toEqual({ orders: "unreachable" });
  });
});
