import { isWorse, type SourceFreshness, type Status } from "../../core/shared.js";
import { conditionOf } from "../../insights/index.js";
import {
  diagnose,
  withoutEntry,
  type Diagnosis,
  type Entry,
  type Observer,
  type Sla,
  type Source,
} from "../../server/observer.js";
import type { Trouble } from "../../server/store/shared.js";
import type { SourceFacts } from "./source-facts.js";
import type { Addressed, EntryState, Outcome } from "./state.js";

/** The entry that another's trouble comes from: its sync, or the root of what it was built from. */
export interface Cause extends Addressed {
  source: Pick<Source, "id" | "label">;
  isSync: boolean;
}

/** An entry's latest reading, as the monitor judges it. */
export interface EntryVerdict extends SourceFacts {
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
  cause: Cause | null;
  mutedBy: "option" | "notice" | null;
}

export function isTrouble(condition: EntryVerdict["condition"]): condition is Trouble {
  return condition === "warning" || condition === "stale" || condition === "unknown";
}

/** Its check failed as all do when their database is away. */
export function isOutage({ diagnosis }: EntryVerdict): boolean {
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

/** Whether it is fresh under every limit, at much less cost than a verdict. */
export function isUntroubled(observer: Observer, entry: Entry, atMs: number): boolean {
  return entry.source.slas.every(
    (sla) => !sla.limits || observer.statusOf(entry, sla, atMs) === "fresh",
  );
}

/** Undefined until the entry is read, and where a limit has passed since: that needs another look. */
export function verdictOn(
  observer: Observer,
  entry: Entry,
  { facts, atMs }: { facts: SourceFacts; atMs: number },
): EntryVerdict | undefined {
  const { source, reading, tenant } = entry;
  const sla = strictestSla(observer, entry, atMs) ?? null;
  const assessment = observer.assess(entry, sla ?? source.sla, atMs);
  const { freshness, status } = assessment;
  const diagnosis = assessment.lacksHistory ? null : assessment.diagnosis;
  if (!reading || diagnosis?.reason === "checking") return undefined;
  if (!diagnosis && entry.hasPassedUnseen(sla ?? source.sla, atMs)) return undefined;

  const { lostAsOfMs, turn } = reading;
  const condition = sla ? conditionOf(assessment) : "no-limit";
  const isLateItself = source.slas.some(
    (held) => atMs > (entry.timesUnder(held).own.warnAtMs ?? Infinity),
  );
  // Past `quietFor`, it is the rows that are missing, and not the sync.
  const syncId = isLateItself && !freshness.lastSyncAt ? source.sync?.by : null;
  const causeSource = observer.sources.get(syncId ?? freshness.upstream?.id ?? "");
  const cause = causeSource && observer.entryOf(causeSource, tenant);
  const sync = syncId ? cause?.reading : null;
  const hasMovedBack = !!sla && !!lostAsOfMs && wouldBeLessLate(sla, lostAsOfMs, status, atMs);
  const namesOf = (isMeant: (held: Sla) => boolean): string[] =>
    source.dashboards.filter(([, held]) => isMeant(held)).map(([name]) => name);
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
    bestAsOfMs: lostAsOfMs ?? entry.judgedAtMs,
    lastSyncMs: reading.lastSyncMs ?? null,
    needsConfirming:
      condition === "unknown" || hasMovedBack || !!(diagnosis ?? sync?.problem ?? sync?.lostAsOfMs),
    isLateItself,
    cause: cause ? { source: cause.source, tenant: cause.tenant, isSync: Boolean(syncId) } : null,
    mutedBy: null,
  };
}

/** Stands in for a source that nothing has read. */
export function unreadSource(source: EntryState["source"]): SourceFreshness {
  const { freshness } = withoutEntry(source.id, source.label, diagnose("not-configured"), false);
  return { ...freshness, ...source, problem: null };
}

/** For a source or a tenant that is gone. */
export function verdictOnRemoved(state: EntryState, atMs: number): EntryVerdict {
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
