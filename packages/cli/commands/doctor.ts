import { observe, type Observer, type Selected } from "../../server/observer.js";
import { inForeground } from "../../server/timers.js";
import { withProject } from "../config/project.js";
import { counted } from "../counted.js";
import { describeCostMs, describePace, measureCost, type CheckCosts } from "../inspect/cost.js";
import type { Examination } from "../inspect/examine-table.js";
import { examine } from "../inspect/examine.js";
import { createReplicaFinder } from "../inspect/replicas.js";
import { inspectEach } from "../inspect/each-table.js";
import { withProgress } from "../terminal/progress.js";
import { layOutTable } from "../terminal/table.js";
import type { Context, Styled, Terminal } from "../terminal/terminal.js";
import { scopeOf, type ScopeFlags } from "./scope.js";

type Result = Examination & { source: string; cost: CheckCosts | undefined };

const COST_HEAD = ["SOURCE", "WHOLE CHECK", "ROUTINE CHECK", "HOW OFTEN"];

function costLines(results: readonly Result[]): Styled[][] {
  const rows = results.flatMap(({ source, cost }): Styled[][] =>
    cost
      ? [
          [
            [source, "bold"],
            describeCostMs(cost.wholeMs),
            describeCostMs(cost.routineMs),
            describePace(cost),
          ],
        ]
      : [],
  );
  return rows.length > 0 ? [...layOutTable(COST_HEAD, rows), []] : [];
}

function sourceLines({ source, advice, notes = [], skipped }: Result): Styled[][] {
  const remarks = skipped ? [...notes, `Its rows were not looked at: ${skipped}`] : notes;
  if (advice.length === 0 && remarks.length === 0) return [];
  return [
    [[source, "bold"]],
    ...advice.flatMap(({ kind, problem, fix }): Styled[][] => [
      ["  ", [kind, "warning"], `  ${problem}`],
      ["    ", ["Fix:", "dim"], ` ${fix}`],
    ]),
    ...remarks.map((remark): Styled[] => [[`  ${remark}`, "dim"]]),
    [],
  ];
}

function printResults(terminal: Terminal, results: readonly Result[], total: number): void {
  const sources = counted(results.length, "source");
  const summary: Styled = total
    ? [`! ${counted(total, "finding")} in ${sources}`, "warning"]
    : [`✓ Nothing to fix in ${sources}`, "fresh"];
  terminal.printLines([...costLines(results), ...results.flatMap(sourceLines), [summary]]);
}

function asJson(results: readonly Result[]): object {
  return {
    findings: results.flatMap(({ source, advice }) => advice.map((one) => ({ source, ...one }))),
    notes: results.flatMap(({ source, notes = [] }) => notes.map((note) => ({ source, note }))),
    skipped: results.flatMap(({ source, skipped }) =>
      skipped ? [{ source, cause: skipped }] : [],
    ),
    costs: results.flatMap(({ source, cost }) => (cost ? [{ source, ...cost }] : [])),
  };
}

async function examineItem(item: Selected, observer: Observer): Promise<Result[]> {
  if (item.kind === "not-configured") return [];
  const { now } = observer;
  if (item.kind === "no-tenant") {
    return [
      { source: item.id, cost: undefined, ...(await examine(item.source, null, null, now())) },
    ];
  }
  const { entry, sla } = item;
  const cost = await inForeground(measureCost(entry, observer));
  const { diagnosis } = observer.assess(entry, sla, now());
  return [
    { source: item.id, cost, ...(await examine(entry.source, entry.tenant, diagnosis, now())) },
  ];
}

export function doctor(context: Context, names: string[], flags: ScopeFlags): Promise<number> {
  const { terminal } = context;
  return withProject(context, { config: flags.config, store: "none" }, async ({ freshness }) => {
    const observer = observe(freshness);
    const scope = scopeOf(freshness, names, flags.dashboard, flags.tenant);
    const { items, entries } = observer.select(scope);
    await withProgress(context, "Checked", entries.length, (step) =>
      inForeground(Promise.all(entries.map(async (entry) => observer.refresh(entry)?.then(step)))),
    );
    const examined = await withProgress(context, "Examined", items.length, (step) =>
      inspectEach(items, (item) => examineItem(item, observer).finally(step)),
    );
    const findReplicas = createReplicaFinder();
    const results: Result[] = [];
    for (const result of examined.flat()) {
      const source = observer.sources.get(result.source);
      const advice = [...result.advice, ...(source ? await findReplicas(source) : [])];
      results.push({
        ...result,
        advice,
        skipped: result.skipped && terminal.redact(result.skipped),
      });
    }
    const total = results.reduce((sum, { advice }) => sum + advice.length, 0);
    if (flags.json) terminal.printJson(asJson(results));
    else printResults(terminal, results, total);
    return total > 0 ? 1 : 0;
  });
}
