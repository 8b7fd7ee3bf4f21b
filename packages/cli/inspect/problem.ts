import type { Diagnosis, Source } from "../../server/shared.js";
import type { Advice } from "./advice.js";

/** For the reasons that come with no fix of their own. */
const FIXES: Partial<Record<Diagnosis["reason"], string>> = {
  unreachable: "Check the database's URL and login, and that it is running.",
  timeout: "Index the column, narrow the check with where, or raise timeout.",
  "not-found": "Check the spelling and case of table, and give its schema as schema.table.",
  "no-rows": "Load the table, or check that column is filled in and that where matches rows.",
  "too-few-rows": "Load the table in full, or lower minRows.",
  "missing-group": "Load the missing group, or check the spelling and case of expectGroups.",
  "query-failed": "Grant SELECT on the table, or correct the source's SQL.",
};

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
  const fix = problem.fix ?? FIXES[reason] ?? "Correct the source's options, or its rows.";
  return {
    kind: reason === "no-time-zone" ? "time-zone" : "unreadable",
    problem: problem.meaning,
    fix,
  };
}
