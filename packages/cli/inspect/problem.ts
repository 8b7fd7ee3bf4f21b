import type { Diagnosis, Source } from "../../server/observer.js";
import type { Advice } from "./advice.js";

function shellWord(text: string): string {
  return /^\w[\w.-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** What the source's own check came back with, and what to do about it. */
export function adviseOn(
  problem: Diagnosis,
  { id, origin }: Source,
  tenant: string | null,
): Advice {
  const { reason } = problem;
  if (origin.kind === "log" && (reason === "no-record" || reason === "not-found")) {
    const lack = reason === "no-record" ? `has no row for ${origin.value}` : "was not found";
    const whose = tenant === null ? "" : ` --tenant ${shellWord(tenant)}`;
    return {
      kind: "no-log-row",
      problem: `The log ${origin.table.join(".")} ${lack}.`,
      fix: `Set column to read the table itself, or end each load with  freshness-kit record ${shellWord(id)}${whose} --as-of <time>`,
    };
  }
  const fix = problem.fix ?? "Correct the source's options, or its rows.";
  return {
    kind: reason === "no-time-zone" ? "time-zone" : "unreadable",
    problem: problem.meaning,
    fix,
  };
}
