import { fileURLToPath } from "node:url";
import { build } from "vite";
import { expect, test } from "vitest";

test("the server bundles for a host that has none of Node's modules", async () => {
  const { output } = await build({
    configFile: false,
    logLevel: "silent",
    ssr: { target: "webworker", noExternal: true },
    build: {
      ssr: fileURLToPath(new URL("../../packages/server/index.ts", import.meta.url)),
      write: false,
    },
  });
  const code = output.map((chunk) => chunk.code).join("\n");
  expect(code).toContain("function createHandler");
  expect(code.match(/["']node:\w+["']|Http2ServerRequest/g)).toBeNull();
}, 30_000);
