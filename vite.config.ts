import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

const local = (path: string) => fileURLToPath(new URL(path, import.meta.url));

const dom = {
  include: ["test/react/**/*.test.{ts,tsx}"],
  environment: "jsdom",
  setupFiles: ["test/react/setup.ts"],
  testTimeout: 30_000,
};

/** The suites that need more than Node, with what runs once before each. */
const SETUPS = {
  live: ["test/live/support/build.ts"],
  package: ["test/package/support/pack.ts"],
  account: [],
  "clickhouse-26": [],
};

export default defineConfig({
  plugins: [react()],
  test: {
    // Without it, importing snowflake-sdk probes the metadata addresses of cloud hosts.
    env: { SNOWFLAKE_DISABLE_PLATFORM_DETECTION: "true" },
    // Two even on a small machine, and no more servers and browsers than a large one can bear.
    maxWorkers: Math.min(4, Math.max(2, availableParallelism() - 1)),
    projects: [
      {
        extends: true,
        test: {
          name: "node",
          include: ["test/**/*.test.{ts,tsx}"],
          exclude: [
            "test/react/**",
            "test/live/**",
            "test/package/**",
            "test/account/**",
            "test/clickhouse-26/**",
          ],
          // PGlite takes seconds to start on a busy machine.
          testTimeout: 30_000,
          hookTimeout: 60_000,
        },
      },
      { extends: true, test: { ...dom, name: "dom", env: { REACT_MAJOR: "19" } } },
      {
        extends: true,
        resolve: {
          alias: {
            react: local("test/react/react-18/node_modules/react"),
            "react-dom": local("test/react/react-18/node_modules/react-dom"),
            // Its CommonJS build would require React 19 past the aliases.
            "@testing-library/react": local(
              "node_modules/@testing-library/react/dist/@testing-library/react.esm.js",
            ),
          },
        },
        test: {
          ...dom,
          name: "dom-react-18",
          env: { REACT_MAJOR: "18" },
          server: { deps: { inline: ["@testing-library/react", "@tanstack/react-query"] } },
        },
      },
      ...Object.entries(SETUPS).map(([name, globalSetup]) => ({
        extends: true as const,
        test: {
          name,
          include: [`test/${name}/**/*.test.{ts,tsx}`],
          globalSetup,
          testTimeout: 120_000,
          hookTimeout: 600_000,
        },
      })),
    ],
  },
});
