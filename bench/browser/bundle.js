import { fileURLToPath } from "node:url";
import { build } from "vite";

/** A production build of a file of this folder, by the name of each output file. */
export async function bundle(entry, { ssr = false } = {}) {
  const input = fileURLToPath(new URL(entry, import.meta.url));
  const { output } = await build({
    configFile: false,
    logLevel: "error",
    define: { "process.env.NODE_ENV": '"production"' },
    ssr: { noExternal: true },
    build: { ssr, write: false, assetsInlineLimit: Infinity, rolldownOptions: { input } },
  });
  const part = (ending) => output.find(({ fileName }) => fileName.endsWith(ending));
  return { script: part(".js").code, styles: part(".css")?.source };
}
