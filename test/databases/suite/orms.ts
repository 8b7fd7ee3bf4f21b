import { createRequire } from "node:module";
import { getPrismaClient } from "@prisma/client/runtime/client";
import { expect, test } from "vitest";
import { observe } from "../../../packages/server/observer.js";
import { createTable, freshnessOn, limits, NOON, NOW, type Engine } from "./engine.js";

const require = createRequire(import.meta.url);

/**
 * What `prisma generate` makes of a schema with no models. The command itself is left out, since
 * its package downloads a program as it is installed.
 */
export function prismaClientOn(
  provider: "postgresql" | "mysql" | "sqlite",
  adapter: object,
  options = {},
) {
  const compiler = `@prisma/client/runtime/query_compiler_fast_bg.${provider}`;
  const PrismaClient = getPrismaClient({
    activeProvider: provider,
    inlineSchema: `datasource db {\n provider = "${provider}"\n}\n`,
    runtimeDataModel: { models: {}, enums: {}, types: {} },
    parameterizationSchema: { strings: [], graph: "AAAA" },
    previewFeatures: [],
    clientVersion: "7",
    engineVersion: "",
    compilerWasm: {
      importName: "./query_compiler_fast_bg.js",
      getRuntime: async () => require(`${compiler}.js`),
      getQueryCompilerWasmModule: async () =>
        new WebAssembly.Module(Buffer.from(require(`${compiler}.wasm-base64.js`).wasm, "base64")),
    },
  });
  return new PrismaClient({ adapter, ...options } as never) as any;
}

/** The parts of the suite that an ORM runs on its second and third database. */
export const CORE = ["values", "log", "groups"];

export function testStore(engine: Engine) {
  test("serves as a store: another instance has its history and its notice", async () => {
    await createTable(engine, "kept", { at: "instant" }, [["2026-06-15 12:00:00"]]);
    const errors = [];
    const options = {
      store: engine.database,
      name: "shop",
      onError: (error) => errors.push(error),
    };
    const open = () => freshnessOn(engine.database, { kept: { column: "at" } }, options);
    const first = open();
    await first.setup();
    await first.measure("kept");
    await first.setNotice("kept", { text: "It's \\ late; $1 ?" });

    const second = open();
    await second.setup();
    expect((await second.load()).sources).toMatchObject([
      { asOf: NOON, measuredAt: NOW, notice: { text: "It's \\ late; $1 ?" } },
    ]);
    const history = await observe(second).store.history.read("kept", { fromMs: 0 });
    expect(history.readings).toMatchObject([{ asOf: NOON }]);
    await second.setNotice("kept", null);
    expect((await open().load()).sources[0].notice).toBeFalsy();
    expect(errors).toEqual([]);
  });

  test("a transaction that fails writes nothing, and a write can give rows", async () => {
    const { database } = engine;
    await createTable(engine, "ledger", { n: "integer" });
    const failing = ["INSERT INTO ledger VALUES (1)", "INSERT INTO absent VALUES (1)"];
    const error = await database.transact(failing, limits()).catch((error) => error);
    expect(database.classify(error)).toBe("not-found");
    await database.transact(["INSERT INTO ledger VALUES (1781524800000)"], limits());
    const deleted = await database.query("DELETE FROM ledger RETURNING n", limits());
    expect(deleted.flat().map(Number)).toEqual([1781524800000]);
  });
}
