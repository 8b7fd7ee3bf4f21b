import { gzipSync } from "node:zlib";
import { build } from "vite";

const BUDGETS = [
  { name: "components", input: "packages/react/index.ts", budgetBytes: 6000 },
  { name: "stylesheet", input: "packages/react/styles.css", budgetBytes: 2500 },
];

for (const { name, input, budgetBytes } of BUDGETS) {
  const { output } = await build({
    configFile: false,
    logLevel: "error",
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
  const foreign = output
    .flatMap((file) => file.moduleIds ?? [])
    .find((id) => !/packages[\\/](react|core)[\\/]/.test(id));
  if (foreign) throw new Error(`${foreign} must not reach a browser`);
  // Every emitted file counts, so that a lazy chunk cannot hide from the budget.
  const bytes = output.reduce(
    (sum, file) => sum + gzipSync(file.code ?? file.source, { level: 9 }).length,
    0,
  );
  const fits = bytes <= budgetBytes;
  console.log(`${name}: ${bytes} of ${budgetBytes} bytes, min+gzip${fits ? "" : ": OVER BUDGET"}`);
  if (!fits) process.exitCode = 1;
}
