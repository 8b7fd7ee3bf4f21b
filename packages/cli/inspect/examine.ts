import { isCalm } from "../../core/shared.js";
import { describeError } from "../../server/errors.js";
import type { Diagnosis, Source } from "../../server/observer.js";
import type { Advice } from "./advice.js";
import { examineTable, NO_TENANT, type Examination } from "./examine-table.js";
import { adviseOn } from "./problem.js";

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

/** `problem` is what the source's check found. A per-tenant source with no tenant had none. */
export async function examine(
  source: Source,
  tenant: string | null,
  problem: Diagnosis | null,
  nowMs: number,
): Promise<Examination> {
  const { origin, sla, owner } = source;
  const hasRows = origin.kind === "column" || origin.kind === "expression";
  const { advice, notes, skipped }: Examination =
    hasRows && problem?.reason !== "unreachable"
      ? await examineTable({ source, origin, tenant, problem, nowMs }).catch((error: unknown) => ({
          advice: [],
          skipped: describeError(error),
        }))
      : { advice: [], skipped: source.isPerTenant && tenant === null ? NO_TENANT : undefined };
  // Lineage is judged from stored readings, of which a single look has none.
  const isFault = problem && !isCalm(problem) && problem.reason !== "upstream-unknown";
  const isExplained = advice.some(({ kind }) => CAUSES.includes(kind));
  return {
    advice: [
      ...(isFault && !isExplained ? [adviseOn(problem, source, tenant)] : []),
      ...advice,
      ...(sla.limits && !owner ? [NO_OWNER] : []),
    ],
    ...(notes && { notes }),
    skipped: isFault ? undefined : skipped,
  };
}
