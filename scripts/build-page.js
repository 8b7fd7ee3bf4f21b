import { build } from "vite";

/**
 * Bundles the pages of `serve` with React inside, since their users need not have react-dom. A
 * classic script, because a sandboxed frame may not load modules.
 */
export async function buildPage() {
  await build({
    configFile: false,
    logLevel: "warn",
    // Also under a test runner, which sets another NODE_ENV.
    define: { "process.env.NODE_ENV": '"production"' },
    oxc: { jsx: { runtime: "automatic", development: false } },
    build: {
      outDir: "dist/assets",
      lib: {
        entry: "packages/cli/page/entry.js",
        name: "page",
        formats: ["iife"],
        fileName: () => "page.js",
        cssFileName: "page",
      },
      license: { fileName: "LICENSES.md" },
      rolldownOptions: { checks: { moduleLevelDirective: false } },
    },
  });
}
