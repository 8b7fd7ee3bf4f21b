import { resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "vite";

const BASICS = ["FreshnessProvider", "FreshnessBadge", "StaleBanner", "useFreshness"];
const OPTIONAL = /packages[\\/](locales[\\/]|react[\\/](tile\.|table[\\/]|timeline[\\/]))/;
const BASICS_ENTRY = "\0basics";

// Ceilings that catch growth. The first is above its goal of 11 kB: see docs/performance.md.
const BUDGETS = [
  { name: "provider, badge, banner and hook", input: BASICS_ENTRY, budgetBytes: 17_700 },
  { name: "all components", input: "packages/react/index.ts", budgetBytes: 24_200 },
  { name: "stylesheet", input: "packages/react/styles.css", budgetBytes: 5000 },
];

/** An app that imports only the basics. */
const basics = {
  name: "basics",
  resolveId: (id) => (id === BASICS_ENTRY ? id : null),
  load: (id) =>
    id === BASICS_ENTRY
      ? `export { ${BASICS.join()} } from ${JSON.stringify(resolve("packages/react/index.ts"))};`
      : null,
};

for (const { name, input, budgetBytes } of BUDGETS) {
  const { output } = await build({
    configFile: false,
    logLevel: "error",
    plugins: [basics],
    build: {
      write: false,
      modulePreload: false,
      rolldownOptions: {
        input,
        external: [/^react($|\/)/, "@tanstack/react-query"],
        preserveEntrySignatures: "strict",
      },
    },
  });
  const ids = output
    .flatMap((file) => Object.entries(file.modules ?? {}))
    .filter(([id, module]) => id !== BASICS_ENTRY && module.renderedLength > 0)
    .map(([id]) => id);
  const foreign = ids.find((id) => !/packages[\\/](react|client|core)[\\/]/.test(id));
  if (foreign) throw new Error(`${foreign} must not reach a browser`);
  const unasked = input === BASICS_ENTRY && ids.find((id) => OPTIONAL.test(id));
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
