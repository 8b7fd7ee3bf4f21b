import { isCalm } from "../../core/shared.js";
import type { Settings } from "../config/config.js";
import type { Report } from "../errors.js";
import type { Checker, CheckRequest, Finding } from "../probe/check.js";
import { explain, isFailure } from "../problems.js";
import { createPacer } from "../schedule/cost.js";
import type { Store } from "../store/index.js";
import { createPulse, join, type Pulse } from "../timers.js";
import type { Check, Entry } from "./entry.js";
import { interpret } from "./interpret.js";
import { upstreamEntries, withLineage, type LineageParts } from "./lineage.js";
import type { Reading } from "./reading.js";
import type { Registry } from "./registry.js";

export interface Checks {
  /**
   * Undefined where the reading is current. Otherwise joins the entry's check, or starts one
   * together with all others asked for in this tick, and resolves when that is over. Never rejects.
   */
  refresh(entry: Entry, nowMs?: number): Promise<void> | undefined;
  /** A whole check of its own, which begins after this call. */
  measure(entry: Entry): Promise<void>;
}

interface ChecksParts {
  registry: Registry;
  checker: Checker;
  store: Store | undefined;
  settings: Settings;
  report: Report;
}

interface EntryRequest extends CheckRequest {
  entry: Entry;
  turn: number;
  askedAtMs: number;
  startedMs: number;
  /** The shared check that was open when this one began. */
  shared: Check | null;
}

/** The checks that were asked for in one tick. */
interface Round {
  entries: Entry[];
  pulse: Pulse;
}

export function createChecks({ registry, checker, store, settings, report }: ChecksParts): Checks {
  const { now } = settings;
  // Apart, so that one tenant's failing checks do not slow the others' good ones.
  const pacers = { good: createPacer(), failed: createPacer() };
  const lineageParts: LineageParts = {
    registry,
    refresh,
    pastReadings: async (entry, atMs) => (await store?.history.around(entry, atMs)) ?? [],
  };
  let gathering: Round | undefined;

  function readingOf(
    { entry, source, turn, askedAtMs }: EntryRequest,
    finding: Finding,
    checkedAtMs: number,
  ): Reading {
    const previous = entry.reading;
    if (finding.isUnchanged && previous) return { ...previous, turn, checkedAtMs };
    const nowMs = now();
    const found = interpret(source, previous, finding, { askedAtMs, nowMs });
    const { costMs = 0, mark } = finding;
    const hasFailed = isFailure(finding.problem);
    const pacer = hasFailed ? pacers.failed : pacers.good;
    const bestMs = previous?.lostAsOfMs ?? previous?.asOfMs ?? -Infinity;
    return {
      problemsBefore: found.problem && previous?.problem ? previous.problemsBefore + 1 : 0,
      notice: finding.notice ?? (hasFailed ? (previous?.notice ?? null) : null),
      lineage: null,
      turn,
      checkedAtMs,
      askedAtMs,
      wholeAtMs: askedAtMs,
      costMs,
      restMs: pacer(source, { costMs, lastCostMs: previous?.costMs ?? 0, nowMs }),
      billing: finding.isBilled ? { mark: mark ?? null } : null,
      ...found,
      ...((found.asOfMs ?? -Infinity) < bestMs && { lostAsOfMs: bestMs }),
    };
  }

  function reportNewProblem(entry: Entry, { problem }: Reading, { detail }: Finding): void {
    const { source, tenant, reported } = entry;
    // Any request may name a tenant, and one that has no data is no fault.
    const isEmpty = problem?.reason === "no-rows" || problem?.reason === "no-record";
    const fault = isCalm(problem) || (isEmpty && !registry.isKnown(entry)) ? null : problem;
    entry.reported = fault?.reason ?? detail ?? null;
    if (entry.reported === null || entry.reported === reported) return;
    const context = {
      source: source.id,
      reason: fault?.reason ?? null,
      ...(tenant !== null && { tenant }),
    };
    report([fault && explain(fault), detail].filter(Boolean).join(" Details: "), context);
  }

  function conclude(request: EntryRequest, finding: Finding, reading: Reading | null): void {
    const { entry, shared, startedMs } = request;
    if (reading && entry.accept(reading)) {
      const isKept = registry.isDefined(entry.source) && registry.isKnown(entry);
      const saved = isKept ? store?.readings.save(entry) : undefined;
      entry.check?.settle(saved);
      reportNewProblem(entry, reading, finding);
    }
    // Overtaken or dropped, it still releases its own callers, but not those of a check opened since.
    shared?.settle();
    if (!reading) return;
    const { costMs = 0, isUnchanged: isPutOff = false } = finding;
    const durationMs = performance.now() - startedMs;
    registry.publish({
      kind: "check",
      entry,
      durationMs,
      costMs,
      problem: reading.problem,
      isPutOff,
    });
  }

  async function finish(request: EntryRequest, finding: Finding, pulse: Pulse): Promise<void> {
    const { entry, memo, askedAtMs } = request;
    // After a freeze, an answer is as old as its question, and a timeout is not the source's fault.
    const wasFrozen = pulse.isBroken();
    const isFalseTimeout = wasFrozen && finding.problem?.reason === "timeout" && request.shared;
    // A new memo means that a reload has given the source another function meanwhile.
    if (isFalseTimeout || entry.memo !== memo) return conclude(request, finding, null);
    const own = readingOf(request, finding, wasFrozen ? askedAtMs : now());
    const reading =
      entry.source.dependsOn.length > 0 ? await withLineage(entry, own, lineageParts) : own;
    conclude(request, finding, reading);
  }

  function run(requests: readonly EntryRequest[], pulse: Pulse): Promise<void>[] {
    return checker(requests).map(async (finding, at) =>
      finish(requests[at] as EntryRequest, await finding, pulse),
    );
  }

  /** `lead` puts a measurement after a routine check that another instance began in the same ms. */
  function requestFor(entry: Entry, nowMs: number, lead = 0): EntryRequest {
    const { source, tenant, memo, check: shared } = entry;
    const unlessMark = entry.markAt(nowMs);
    const turn = entry.nextTurn(nowMs + lead);
    return {
      entry,
      source,
      tenant,
      memo,
      unlessMark,
      turn,
      askedAtMs: nowMs,
      startedMs: performance.now(),
      shared,
    };
  }

  /** A timer belongs to its request, so only the round's own work stops the pulse. */
  function start({ entries, pulse }: Round): void {
    gathering = undefined;
    let left = entries.length;
    function countOff(): void {
      if (--left === 0) pulse.stop();
    }
    function check(due: readonly Entry[]): void {
      const nowMs = now();
      const requests = due.map((entry) => requestFor(entry, nowMs));
      for (const finished of run(requests, pulse)) void finished.then(countOff);
    }
    function skip(entry: Entry): void {
      entry.check?.settle();
      countOff();
    }
    if (store) void store.readings.divide(entries, { check, skip });
    else check(entries);
  }

  /** Takes the place of any check that was abandoned, and of its callers. */
  function open(entry: Entry, nowMs: number): Check {
    const round = (gathering ??= { entries: [], pulse: createPulse() });
    if (round.entries.push(entry) === 1) queueMicrotask(() => start(round));
    let resolve: Check["settle"];
    const check: Check = {
      pulse: round.pulse,
      settled: new Promise((done) => (resolve = done)),
      settle(saved) {
        if (entry.check === check) entry.check = null;
        resolve(saved);
      },
    };
    entry.check?.settle(check.settled);
    entry.check = check;
    // A build is judged by readings from before it, so those are taken all along.
    for (const upstream of upstreamEntries(entry, registry)) void refresh(upstream, nowMs);
    return check;
  }

  async function share(entry: Entry, check: Check): Promise<void> {
    if (await join(check.settled)) return;
    if (entry.check === check) entry.check = null;
    await refresh(entry);
  }

  function refresh(entry: Entry, nowMs = now()): Promise<void> | undefined {
    if (entry.isCurrent(nowMs)) return undefined;
    const { check } = entry;
    return check && !check.pulse.isBroken() ? share(entry, check) : open(entry, nowMs).settled;
  }

  async function measure(entry: Entry): Promise<void> {
    await store?.readings.pull([entry]);
    const pulse = createPulse();
    await run(
      [{ ...requestFor(entry, now(), 1), unlessMark: undefined, shared: null, isMeasured: true }],
      pulse,
    )[0];
    pulse.stop();
    await store?.readings.flushed();
  }

  return { refresh, measure };
}
