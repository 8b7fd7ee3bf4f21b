import { resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "vite";

const BASICS = ["FreshnessProvider", "FreshnessBadge", "StaleBanner", "useFreshness"];
const OPTIONAL = /packages[\\/](locales[\\/]|react[\\/](tile\.|table[\\/]|timeline[\\/]))/;
const ALLOWED = /packages[\\/](react|client|core)[\\/]|@tanstack[\\/]/;
const ENTRY = "\0app";

// Ceilings that catch growth. The first is above its goal of 11 kB: see docs/performance.md.
// React is never counted, and TanStack Query only for an app that would not otherwise have it.
const BUDGETS = [
  { name: "provider, badge, banner and hook", names: BASICS, budgetBytes: 17_600 },
  { name: "the same with TanStack Query", names: BASICS, countsQuery: true, budgetBytes: 26_400 },
  { name: "a lone badge", names: ["FreshnessBadge"], countsQuery: true, budgetBytes: 8600 },
  { name: "all components", input: "packages/react/index.ts", budgetBytes: 24_200 },
  { name: "stylesheet", input: "packages/react/styles.css", budgetBytes: 4200 },
];

/** An app that imports only some names. */
const app = (names) => ({
  name: "app",
  resolveId: (id) => (id === ENTRY ? id : null),
  load: (id) =>
    id === ENTRY
      ? `export { ${names.join()} } from ${JSON.stringify(resolve("packages/react/index.ts"))};`
      : null,
});

for (const { name, names, input = ENTRY, countsQuery, budgetBytes } of BUDGETS) {
  const { output } = await build({
    configFile: false,
    logLevel: "error",
    plugins: [app(names)],
    define: { "process.env.NODE_ENV": '"production"' },
    build: {
      write: false,
      modulePreload: false,
      rolldownOptions: {
        input,
        external: [/^react($|\/)/, ...(countsQuery ? [] : ["@tanstack/react-query"])],
        preserveEntrySignatures: "strict",
      },
    },
  });
  const ids = output
    .flatMap((file) => Object.entries(file.modules ?? {}))
    .filter(([id, module]) => id !== ENTRY && module.renderedLength > 0)
    .map(([id]) => id);
  const foreign = ids.find((id) => !ALLOWED.test(id));
  if (foreign) throw new Error(`${foreign} must not reach a browser`);
  const unasked = names && ids.find((id) => OPTIONAL.test(id));
  if (unasked) throw new Error(`${unasked} must cost nothing to an app that does not import it`);
  // Every emitted file counts, so that a lazy chunk cannot hide from the budget.
  const bytes = output.reduce(
    (sum, file) => sum + gzipSync(file.code ?? file.source, { level: 9 }).length,
    0,
  );
  const fits = bytes <= budgetBytes;
  console.log(`${name}: ${bytes} of ${budgetBytes} bytes, min+gzip${fits ? "" : ": OVER BUDGET"}`);
  if (!fits) process.exitCode = 1;
}
