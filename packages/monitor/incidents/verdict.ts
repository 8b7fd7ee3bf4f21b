import { isWorse, type SourceFreshness, type Status, type Trouble } from "../../core/shared.js";
import { conditionOf } from "../../insights/index.js";
import {
  diagnose,
  judgedAt,
  withoutEntry,
  type Diagnosis,
  type Entry,
  type Observer,
  type Sla,
  type Source,
} from "../../server/observer.js";
import type { Situation } from "./situation.js";
import { createSourceFacts, type SourceFacts } from "./source-facts.js";
import { addressOf, isQuiet, type EntryState, type Outcome, type States } from "./state.js";

/** An entry's latest reading, as the monitor judges it. */
export interface Verdict extends SourceFacts {
  tenant: string | null;
  atMs: number;
  turn: number;
  /** Under its strictest SLA. */
  source: SourceFreshness;
  /** Null also for a want of history, which is no trouble. */
  diagnosis: Diagnosis | null;
  condition: Trouble | Outcome;
  /** Null where it has no limit. */
  sla: Sla | null;
  /** The dashboards that set `sla`; none where it is the source's own. */
  slaSetBy: string[];
  /** Those that show a banner. */
  dashboards: string[];
  /** The newest record or sync that a check has found. */
  bestAsOfMs: number | null;
  /** As its own check saw it. */
  lastSyncMs: number | null;
  /** A reading, its own or its sync's, is lost or has moved back, as it does during a reload. */
  needsConfirming: boolean;
  /** Its own newest record or sync is past a limit, whatever it was built from. */
  isLateItself: boolean;
  /** The entry that its trouble comes from: its sync, or the root of what it was built from. */
  cause: { source: Source; tenant: string | null; isSync: boolean } | null;
  mutedBy: "option" | "notice" | null;
}

/** An entry on its way through a decision: its verdict, and the draft of its next state. */
export interface Case extends Verdict {
  state: EntryState;
  /** False while its trouble has not lasted for `confirmAfter`. */
  isConfirmed: boolean;
}

export function isTrouble(condition: Verdict["condition"]): condition is Trouble {
  return condition === "warning" || condition === "stale" || condition === "unknown";
}

/** Its check failed as all do when their database is away. */
export function isOutage({ diagnosis }: Verdict): boolean {
  return ["unreachable", "timeout", "query-failed"].includes(diagnosis?.reason ?? "");
}

/** The SLA that is worst now, or among equals, that warns first. Undefined without any limit. */
function strictestSla(observer: Observer, entry: Entry, atMs: number): Sla | undefined {
  let strictest: { sla: Sla; status: Status; warnsAt: number } | undefined;
  for (const sla of entry.source.slas) {
    if (!sla.limits) continue;
    const status = observer.statusOf(entry, sla, atMs);
    const warnsAt = entry.timesUnder(sla).warnAtMs ?? sla.limits.warnAfterMs;
    const isStricter =
      !strictest ||
      (status === strictest.status
        ? warnsAt < strictest.warnsAt
        : isWorse(status, strictest.status));
    if (isStricter) strictest = { sla, status, warnsAt };
  }
  return strictest?.sla;
}

function wouldBeLessLate(sla: Sla, asOfMs: number, status: Status, atMs: number): boolean {
  const { warnAtMs, staleAtMs } = sla.deadlines(asOfMs);
  return atMs <= ((status === "stale" ? staleAtMs : warnAtMs) ?? Infinity);
}

/** Undefined until the entry is read, and where a limit has passed since: that needs another look. */
function verdictOn(
  entry: Entry,
  facts: SourceFacts,
  atMs: number,
  { observer, config }: Situation,
): Verdict | undefined {
  const { source, reading, tenant } = entry;
  const sla = strictestSla(observer, entry, atMs) ?? null;
  const assessment = observer.assess(entry, sla ?? source.sla, atMs);
  const { freshness, status } = assessment;
  const diagnosis = assessment.lacksHistory ? null : assessment.diagnosis;
  if (!reading || diagnosis?.reason === "checking") return undefined;
  if (!diagnosis && entry.hasPassedUnseen(sla ?? source.sla, atMs)) return undefined;

  const { lostAsOfMs = null, lostSyncMs, lastSyncMs, turn } = reading;
  const lostMs = judgedAt(source, lostAsOfMs, lastSyncMs ?? lostSyncMs);
  const condition = sla ? conditionOf(assessment) : "no-limit";
  const isLateItself = source.slas.some(
    (held) => atMs > (entry.timesUnder(held).own.warnAtMs ?? Infinity),
  );
  // Past `quietFor`, it is the rows that are missing, and not the sync.
  const syncId = isLateItself && !freshness.lastSyncAt ? source.sync?.by : null;
  const causeSource = observer.sources.get(syncId ?? freshness.upstream?.id ?? "");
  const cause = causeSource && observer.entryOf(causeSource, tenant);
  const sync = syncId ? cause?.reading : null;
  const hasMovedBack = !!sla && !!lostMs && wouldBeLessLate(sla, lostMs, status, atMs);
  const namesOf = (isMeant: (held: Sla) => boolean): string[] =>
    source.dashboards.filter(([, held]) => isMeant(held)).map(([name]) => name);
  const byNotice = observer.store?.notices.isMuted(entry, atMs) ? "notice" : null;
  return {
    ...facts,
    tenant,
    atMs,
    turn,
    source: freshness,
    diagnosis,
    condition,
    sla,
    slaSetBy: sla === source.sla ? [] : namesOf((held) => held === sla),
    dashboards: namesOf(
      (held) => held.limits !== null && observer.statusOf(entry, held, atMs) !== "fresh",
    ),
    bestAsOfMs: lostMs ?? entry.judgedAtMs,
    lastSyncMs: lastSyncMs ?? null,
    needsConfirming:
      condition === "unknown" || hasMovedBack || !!(diagnosis ?? sync?.problem ?? sync?.lostAsOfMs),
    isLateItself,
    cause: cause ? { source: cause.source, tenant: cause.tenant, isSync: Boolean(syncId) } : null,
    mutedBy: config.isMuted(freshness, atMs) ? "option" : byNotice,
  };
}

/** For the entries of a wave that are in trouble, or have been. */
export function verdictsOf(states: States, situation: Situation): Verdict[] {
  const { observer, entries, passMs, nowMs } = situation;
  const factsOf = createSourceFacts(observer);
  return entries.flatMap((entry) => {
    const { source, reading } = entry;
    if (!observer.isDefined(source)) return [];
    // Never later than its own check: a limit that passes while others are awaited needs a new look.
    const atMs = Math.min(Math.max(passMs, reading?.askedAtMs ?? passMs), nowMs);
    // This costs much less than a verdict.
    const isMet = (sla: Sla): boolean =>
      !sla.limits || observer.statusOf(entry, sla, atMs) === "fresh";
    if (isQuiet(states.get(addressOf(entry))) && source.slas.every(isMet)) return [];
    return verdictOn(entry, factsOf(source), atMs, situation) ?? [];
  });
}

/** Stands in for a source that nothing has read. */
export function unreadSource(source: EntryState["source"]): SourceFreshness {
  const { freshness } = withoutEntry(source.id, source.label, diagnose("not-configured"), false);
  return { ...freshness, ...source, problem: null };
}

/** For a source or a tenant that is gone. */
export function verdictOnRemoved(state: EntryState, atMs: number): Verdict {
  const { tenant, turn, source } = state;
  return {
    identity: source.id,
    runbook: null,
    downstream: [],
    tenant,
    atMs,
    turn,
    source: unreadSource(source),
    condition: "removed",
    diagnosis: null,
    sla: null,
    slaSetBy: [],
    dashboards: [],
    bestAsOfMs: null,
    lastSyncMs: null,
    needsConfirming: false,
    isLateItself: false,
    cause: null,
    mutedBy: null,
  };
}
