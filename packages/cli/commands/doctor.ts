import { runtimeOf } from "../../server/shared.js";
import { withProject } from "../config/project.js";
import { examine, type Examination } from "../inspect/examine.js";
import { mapFew } from "../inspect/sample.js";
import { loadInFull } from "../load-in-full.js";
import { withProgress } from "../terminal/progress.js";
import type { Context, Span } from "../terminal/terminal.js";
import { count } from "../terminal/text.js";
import { scopeOf, type ScopeFlags } from "./scope.js";

type Result = Examination & { source: string };

function linesOf(results: readonly Result[]): Span[][] {
  const noted = results.filter(({ findings, skipped }) => findings.length > 0 || skipped);
  const total = noted.reduce((sum, { findings }) => sum + findings.length, 0);
  const sources = count(results.length, "source");
  return [
    ...noted.flatMap(({ source, findings, skipped }): Span[][] => [
      [[source, "bold"]],
      ...findings.flatMap(({ kind, problem, fix }): Span[][] => [
        ["  ", [kind, "warning"], `  ${problem}`],
        ["    ", ["Fix:", "dim"], ` ${fix}`],
      ]),
      ...(skipped ? [[[`  Its rows were not looked at: ${skipped}`, "dim"] as const]] : []),
      [],
    ]),
    [
      total
        ? [`! ${count(total, "finding")} in ${sources}`, "warning"]
        : [`✓ Nothing to fix in ${sources}`, "fresh"],
    ],
  ];
}

export function doctor(context: Context, names: string[], flags: ScopeFlags): Promise<number> {
  const { terminal } = context;
  return withProject(context, { config: flags.config, store: "none" }, async ({ freshness }) => {
    const runtime = runtimeOf(freshness);
    const { sources } = await loadInFull(
      context,
      freshness,
      scopeOf(freshness, names, flags.dashboard),
    );
    const results = await withProgress(context, "Examined", sources.length, (step) =>
      mapFew(sources, async (reading): Promise<Result> => {
        const source = runtime.config.sources.get(reading.id)!;
        const { findings, skipped } = await examine(source, reading, runtime);
        step();
        return { source: source.id, findings, skipped: skipped && terminal.redact(skipped) };
      }),
    );
    const findings = results.flatMap(({ source, findings: own }) =>
      own.map((one) => ({ source, ...one })),
    );
    const skipped = results.flatMap(({ source, skipped: cause }) =>
      cause ? [{ source, cause }] : [],
    );
    if (flags.json) terminal.printJson({ findings, skipped });
    else terminal.printLines(linesOf(results));
    return findings.length > 0 ? 1 : 0;
  });
}
