import type { Problem, SourceFreshness, Status } from "./snapshot.js";

/** How far ahead of now a timestamp may be and still count as clock drift. */
export const MAX_DRIFT_MS = 5 * 60_000;

const SEVERITY: Record<Status, number> = { fresh: 0, warning: 2, unknown: 3, stale: 4 };
/** Never fresh, yet below every trouble, so that it hides no late source beside it. */
const CALM_SEVERITY = 1;

/** Whether a source has no reading on purpose: it awaits its first load, or is paused. */
export function isCalm(problem: Problem | null | undefined): boolean {
  return problem?.reason === "first-load" || problem?.reason === "paused";
}

const LACKING_ROWS = ["no-rows", "too-few-rows", "missing-group", "first-load"];

/** Whether a problem is that rows are missing, as opposed to a check that could not see them. */
export function lacksRows(reason: string | null | undefined): boolean {
  return LACKING_ROWS.includes(reason ?? "");
}

/** What judgement needs of a source, parsed once so that judging it again is a few comparisons. */
export interface Evidence {
  /** The time that is judged: the sync where there is one, or else the newest record. */
  asOfMs: number | null;
  warnAtMs: number | null;
  staleAtMs: number | null;
  hasSla: boolean;
  hasProblem: boolean;
}

/** A source with its verdict, in the form that ranking needs. */
export interface Verdict {
  status: Status;
  asOfMs: number | null;
  hasSla: boolean;
  isCalm: boolean;
  id: string;
}

type Facts = Pick<SourceFreshness, "asOf" | "warnAt" | "staleAt"> &
  Partial<Pick<SourceFreshness, "hasSla" | "problem" | "syncedAt">>;

function parseInstant(iso: string | null): number | null {
  const instantMs = Date.parse(iso ?? "");
  return Number.isNaN(instantMs) ? null : instantMs;
}

export function evidenceOf(source: Facts): Evidence {
  const staleAtMs = parseInstant(source.staleAt);
  return {
    asOfMs: parseInstant(source.syncedAt ?? source.asOf),
    warnAtMs: parseInstant(source.warnAt),
    staleAtMs,
    hasSla: source.hasSla !== false,
    // An unreadable deadline must not pass for "never stale".
    hasProblem: Boolean(source.problem || (source.staleAt && staleAtMs === null)),
  };
}

/** The one function that judges, for badges, metrics and alerts alike. */
export function judge(evidence: Evidence, nowMs: number): Status {
  const { asOfMs, warnAtMs, staleAtMs } = evidence;
  // Negated so that a clock of NaN gives no verdict.
  if (asOfMs === null || !(asOfMs - nowMs <= MAX_DRIFT_MS)) return "unknown";
  if (staleAtMs !== null && nowMs > staleAtMs) return "stale";
  if (evidence.hasProblem) return "unknown";
  if (warnAtMs === null) return evidence.hasSla ? "unknown" : "fresh";
  return nowMs > warnAtMs ? "warning" : "fresh";
}

/**
 * A source's status at any moment. Exactly on a deadline is still inside it.
 *
 * @example statusAt(snapshot.sources[0], Date.now()) // "warning"
 */
export function statusAt(source: Facts, now: number | Date): Status {
  return judge(evidenceOf(source), Number(now));
}

export function isWorse(status: Status, than: Status): boolean {
  return SEVERITY[status] > SEVERITY[than];
}

function severityOf(verdict: Verdict): number {
  return verdict.isCalm && verdict.status === "unknown" ? CALM_SEVERITY : SEVERITY[verdict.status];
}

/**
 * Sorts worst first, then oldest, with sources that have no SLA last. The id breaks ties, so that
 * input order never matters.
 */
export function worstFirst(a: Verdict, b: Verdict): number {
  return (
    +b.hasSla - +a.hasSla ||
    severityOf(b) - severityOf(a) ||
    (a.asOfMs ?? -Infinity) - (b.asOfMs ?? -Infinity) ||
    (a.id < b.id ? -1 : +(a.id > b.id))
  );
}

/** The verdict that a source was given with its snapshot. */
export function verdictOf(source: SourceFreshness): Verdict {
  const { id, status, hasSla, problem } = source;
  return { id, status, hasSla, isCalm: isCalm(problem), asOfMs: evidenceOf(source).asOfMs };
}

/** The verdict that decides a roll-up, if any source has an SLA. */
function worstOf<T extends Verdict>(verdicts: readonly T[]): T | undefined {
  let worst: T | undefined;
  for (const verdict of verdicts) {
    if (verdict.hasSla && (!worst || worstFirst(verdict, worst) < 0)) worst = verdict;
  }
  return worst;
}

export interface RollUp {
  status: Status;
  /** The id of the source that decided it. */
  worst: string | null;
}

export function rollUpVerdicts(verdicts: readonly Verdict[]): RollUp {
  const worst = worstOf(verdicts);
  return { status: worst?.status ?? "unknown", worst: worst?.id ?? null };
}

/**
 * The worst of some sources at a moment. Nothing to roll up is `unknown`.
 *
 * @example rollUp(snapshot.sources, Date.now()) // { status: "stale", worst: "orders" }
 */
export function rollUp(sources: readonly (Facts & { id: string })[], now: number | Date): RollUp {
  return rollUpVerdicts(
    sources.map((source) => {
      const evidence = evidenceOf(source);
      const status = judge(evidence, Number(now));
      return { ...evidence, id: source.id, status, isCalm: isCalm(source.problem) };
    }),
  );
}
