import { readdirSync, readFileSync, rmSync } from "node:fs";
import { isAbsolute } from "node:path";
import { build } from "vite";

const FOLDERS = ["server", "databases", "monitor", "insights", "cli"];

/**
 * Joins the compiled modules of the server's entries into a few shared chunks. Node takes half a
 * millisecond for each file that it imports, which would be most of the time to start.
 */
export async function buildServer() {
  const { exports, bin } = JSON.parse(readFileSync("package.json", "utf8"));
  const entries = [...Object.values(exports), ...Object.values(bin)]
    .map((target) => /dist\/((\w+)\/.*)\.js$/.exec(typeof target === "string" ? target : ""))
    .filter((match) => FOLDERS.includes(match?.[2]))
    .map(([, name]) => [name, `packages/${name}.ts`]);
  for (const folder of FOLDERS) {
    for (const name of readdirSync(`dist/${folder}`, { recursive: true, encoding: "utf8" })) {
      // Nothing can import the command line, so its declarations would only add to the install.
      const isUnused = name.endsWith(".js") || (folder === "cli" && name.endsWith(".d.ts"));
      if (isUnused) rmSync(`dist/${folder}/${name}`);
    }
  }
  await build({
    configFile: false,
    logLevel: "warn",
    build: {
      ssr: true,
      target: "es2022",
      emptyOutDir: false,
      rolldownOptions: {
        input: Object.fromEntries(entries),
        external: (id) => !id.startsWith(".") && !isAbsolute(id) && !id.startsWith("packages/"),
        // As deep as the command line's sources, whose paths to package.json and the assets must hold.
        output: { chunkFileNames: "chunks/[name].js" },
      },
    },
  });
}
