import type { Selected } from "../../server/observer.js";
import { inForeground } from "../../server/timers.js";
import { withProject } from "../config/project.js";
import { describePace, measureCost, type CheckCost } from "../inspect/cost.js";
import type { Examination } from "../inspect/examine-table.js";
import { examine } from "../inspect/examine.js";
import { createReplicaFinder } from "../inspect/replicas.js";
import { inspectEach } from "../inspect/table.js";
import { withProgress } from "../terminal/progress.js";
import { layOutTable } from "../terminal/table.js";
import type { Context, Styled } from "../terminal/terminal.js";
import { costText, counted } from "../wording.js";
import { scopeOf, type ScopeFlags } from "./scope.js";

type Result = Examination & { source: string; cost: CheckCost | undefined };

function costLines(results: readonly Result[]): Styled[][] {
  const rows = results.flatMap(({ source, cost }): Styled[][] =>
    cost ? [[[source, "bold"], costText(cost.routineMs), describePace(cost)]] : [],
  );
  return rows.length > 0 ? [...layOutTable(["SOURCE", "A CHECK", "HOW OFTEN"], rows), []] : [];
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

function linesOf(results: readonly Result[], total: number): Styled[][] {
  const sources = counted(results.length, "source");
  const summary: Styled = total
    ? [`! ${counted(total, "finding")} in ${sources}`, "warning"]
    : [`✓ Nothing to fix in ${sources}`, "fresh"];
  return [...costLines(results), ...results.flatMap(sourceLines), [summary]];
}

function jsonOf(results: readonly Result[]): object {
  return {
    findings: results.flatMap(({ source, advice }) => advice.map((one) => ({ source, ...one }))),
    notes: results.flatMap(({ source, notes = [] }) => notes.map((note) => ({ source, note }))),
    skipped: results.flatMap(({ source, skipped }) => (skipped ? { source, cause: skipped } : [])),
    costs: results.flatMap(({ source, cost }) => (cost ? { source, ...cost } : [])),
  };
}

export function doctor(context: Context, names: string[], flags: ScopeFlags): Promise<number> {
  const { terminal } = context;
  return withProject(context, { ...flags, store: "none" }, async ({ freshness, observer }) => {
    const { items, entries } = observer.select(scopeOf(observer, names, flags));
    const findReplicas = createReplicaFinder();

    async function examineItem(item: Selected): Promise<Result[]> {
      if (item.kind === "not-configured") return [];
      const entry = item.kind === "entry" ? item.entry : undefined;
      const { source } = item.kind === "entry" ? item.entry : item;
      const replicas = await findReplicas(source);
      const nowMs = observer.now();
      const problem = entry ? observer.assessItem(item, nowMs).diagnosis : null;
      const cost = entry && (await measureCost(entry, freshness));
      const tenant = entry?.tenant ?? null;
      const { advice, notes, skipped } = await examine({ source, tenant, problem, nowMs });
      const cause = skipped && terminal.redact(skipped);
      return [{ source: source.id, cost, advice: [...advice, ...replicas], notes, skipped: cause }];
    }

    await withProgress(context, "Checked", entries.length, (step) =>
      inForeground(Promise.all(entries.map(async (entry) => observer.refresh(entry)?.then(step)))),
    );
    const examined = await withProgress(context, "Examined", items.length, (step) =>
      inspectEach(items, (item) => examineItem(item).finally(step)),
    );
    const results = examined.flat();
    const total = results.reduce((sum, { advice }) => sum + advice.length, 0);
    if (flags.json) terminal.printJson(jsonOf(results));
    else terminal.printLines(linesOf(results, total));
    return total > 0 ? 1 : 0;
  });
}
