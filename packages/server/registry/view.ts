import {
  judge,
  toIso,
  type Evidence,
  type Problem,
  type SourceFreshness,
  type Verdict,
} from "../../core/shared.js";
import { diagnose } from "../problems.js";
import { NO_FACTS, type Reading } from "./reading.js";
import { NO_DEADLINES, type Deadlines, type Sla } from "../sla/sla.js";
import type { Source } from "../config/source.js";

/** A source as a snapshot shows it, with what a roll-up needs to rank it. */
export interface Judged extends Verdict {
  source: SourceFreshness;
}

type Names = Pick<Source, "id" | "label" | "owner">;
type Facts = Omit<Reading, "checkedAtMs">;

const NEVER_READ: Facts = { ...NO_FACTS, problem: diagnose("no-record") };

function instantsOf(asOfMs: number | null, { dueAtMs, warnAtMs, staleAtMs }: Deadlines) {
  return {
    asOf: toIso(asOfMs),
    dueAt: toIso(dueAtMs),
    warnAt: toIso(warnAtMs),
    staleAt: toIso(staleAtMs),
  };
}

/**
 * One source under one SLA. Deadlines are computed once for each `asOf`, and the public object once
 * for each reading and status. That object is frozen, since many snapshots share it.
 */
export class View {
  deadlines: Deadlines = NO_DEADLINES;
  #facts: Facts = NEVER_READ;
  /** The instants that follow from `asOf`, as text. Most checks find the same one again. */
  #instants = instantsOf(null, NO_DEADLINES);
  #evidence: Evidence;
  #judged: Judged | undefined;

  constructor(
    private readonly names: Names,
    readonly sla: Sla | undefined,
  ) {
    this.#evidence = this.#weigh();
  }

  show(facts: Facts): void {
    if (facts.asOfMs !== this.#facts.asOfMs) {
      this.deadlines = (facts.asOfMs !== null && this.sla?.deadlines(facts.asOfMs)) || NO_DEADLINES;
      this.#instants = instantsOf(facts.asOfMs, this.deadlines);
    }
    this.#facts = facts;
    this.#evidence = this.#weigh();
    this.#judged = undefined;
  }

  at(nowMs: number): Judged {
    const status = judge(this.#evidence, nowMs);
    if (this.#judged?.status !== status) this.#judged = this.#present(status, this.#facts.problem);
    return this.#judged;
  }

  /** The same facts under a problem that is not the reading's own, such as a check in progress. */
  despite(problem: Problem, nowMs: number): Judged {
    return this.#present(judge({ ...this.#evidence, hasProblem: true }, nowMs), problem);
  }

  #weigh(): Evidence {
    return {
      asOfMs: this.#facts.asOfMs,
      warnAtMs: this.deadlines.warnAtMs,
      staleAtMs: this.deadlines.staleAtMs,
      hasSla: this.sla?.limits !== null,
      hasProblem: this.#facts.problem !== null,
    };
  }

  #present(status: Verdict["status"], problem: Problem | null): Judged {
    const { names, sla } = this;
    const { asOf, dueAt, warnAt, staleAt } = this.#instants;
    const { asOfMs, asOfDay, lastLoadedAtMs, measuredAtMs } = this.#facts;
    const { hasSla } = this.#evidence;
    const source: SourceFreshness = {
      id: names.id,
      label: names.label,
      owner: names.owner,
      status,
      asOf,
      asOfDay,
      lastLoadedAt: toIso(lastLoadedAtMs),
      measuredAt: toIso(measuredAtMs),
      dueAt,
      warnAt,
      staleAt,
      hasSla,
      problem,
    };
    if (sla?.hasBusinessHours) source.businessLimitMs = sla.limits?.warnAfterMs;
    return { id: names.id, status, asOfMs, hasSla, isCalm: false, source: Object.freeze(source) };
  }
}

/** Stands in for an id that is not configured. It counts in roll-ups, so a typo is never fresh. */
export function notConfigured(id: string, meaning?: string): Judged {
  const view = new View({ id, label: id, owner: null }, undefined);
  return view.despite(diagnose("not-configured", { meaning }), NaN);
}
