import { isCalm } from "../../core/shared.js";
import { describeError } from "../../server/errors.js";
import type { Diagnosis } from "../../server/observer.js";
import type { Advice } from "./advice.js";
import { examineTable, NO_TENANT, type Examination, type Examined } from "./examine-table.js";

const NO_OWNER: Advice = {
  kind: "no-owner",
  problem: "It has no owner, so its banner names nobody and its alerts go to no team.",
  fix: "Add the team's name, such as  owner: data-eng",
};

/** These say more than the check's own problem would. */
const CAUSES: readonly Advice["kind"][] = [
  "placeholder-rows",
  "future-rows",
  "time-zone",
  "text-order",
  "row-security",
  "unreadable",
];

function shellWord(text: string): string {
  return /^\w[\w.-]*$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** What the source's own check came back with, and what to do about it. */
function adviseOn(problem: Diagnosis, { source: { id, origin }, tenant }: Examined): Advice {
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
  const kind = reason === "no-time-zone" ? "time-zone" : "unreadable";
  return { kind, problem: problem.meaning, fix };
}

export async function examine(examined: Examined): Promise<Examination> {
  const { source, tenant, problem } = examined;
  const { origin, sla, owner } = source;
  const hasRows = origin.kind === "column" || origin.kind === "expression";
  const { advice, notes, skipped }: Examination =
    hasRows && problem?.reason !== "unreachable"
      ? await examineTable(origin, examined).catch((error: unknown) => ({
          advice: [],
          skipped: describeError(error),
        }))
      : { advice: [], skipped: source.isPerTenant && tenant === null ? NO_TENANT : undefined };
  // Lineage is judged from stored readings, of which a single look has none.
  const isFault = problem && !isCalm(problem) && problem.reason !== "upstream-unknown";
  const isExplained = advice.some(({ kind }) => CAUSES.includes(kind));
  return {
    advice: [
      ...(isFault && !isExplained ? [adviseOn(problem, examined)] : []),
      ...advice,
      ...(sla.limits && !owner ? [NO_OWNER] : []),
    ],
    notes,
    skipped: isFault ? undefined : skipped,
  };
}
