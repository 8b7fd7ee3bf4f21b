import type { Settings } from "../config/config.js";
import type { Source } from "../config/source.js";
import type { Report } from "../errors.js";
import type { Checker } from "../probe/check.js";
import type { Store } from "../store/index.js";
import { createPulse, join, waitFor, type Pulse } from "../timers.js";
import { createCeiling } from "./ceiling.js";
import { isCostly, MIN_REST_MS } from "./due.js";
import type { Check, Entry } from "./entry.js";
import { upstreamEntries } from "./lineage.js";
import type { Registry } from "./registry.js";
import { createRunner, type Run } from "./run.js";
import { mayShareStatement } from "./sync.js";

export interface Checks {
  /**
   * Undefined where the reading is current. Otherwise joins the entry's check, or starts one
   * together with all others asked for in this tick, and resolves when that is over, or when the
   * ceiling holds it. Never rejects.
   */
  refresh(entry: Entry, nowMs?: number): Promise<void> | undefined;
  /** A reader's "Check again": makes the entry due, unless it is billed or has a `cacheTtl`. */
  askAgain(entry: Entry, nowMs: number): void;
  /** A check of its own, and of its sync, which begins after this call. `record` retries no refused login. */
  measure(entry: Entry, kind?: "measure" | "record"): Promise<void>;
}

interface ChecksParts {
  registry: Registry;
  checker: Checker;
  store: Store | undefined;
  settings: Settings;
  report: Report;
}

/** The checks that were asked for in one tick. */
interface Round {
  entries: Entry[];
  pulse: Pulse;
}

const ASK_AGAIN_EVERY_MS = 1000;

export function createChecks({ registry, checker, store, settings, report }: ChecksParts): Checks {
  const { now } = settings;
  const ceiling = createCeiling(report);
  const runTogether = createRunner({
    registry,
    checker,
    ceiling,
    report,
    now,
    refresh,
    pastReadings: async (entry, atMs) => (await store?.history.around(entry, atMs)) ?? [],
    save: (entry) =>
      store && registry.isDefined(entry.source) && registry.isKnown(entry)
        ? store.readings.save(entry)
        : undefined,
  });
  let gathering: Round | undefined;

  /** A table that cannot share a statement with its sync is read after it, unless the sync is slow. */
  async function runInOrder(entries: readonly Entry[], run: Run): Promise<unknown> {
    const syncs = new Map<Entry, Entry>();
    let due: Set<Entry> | undefined;
    for (const entry of entries) {
      const sync = registry.syncOf(entry);
      if (sync && (due ??= new Set(entries)).has(sync) && !mayShareStatement(entry, sync))
        syncs.set(entry, sync);
    }
    if (syncs.size === 0) return Promise.all(runTogether(entries, run));
    const first = entries.filter((entry) => !syncs.has(entry));
    const running = runTogether(first, run);
    const awaited = new Set(syncs.values());
    const tables = [...syncs.keys()];
    // A page waits for a table, but a second read of a billed one costs money.
    const isPatient = run.kind !== "routine" || tables.every(({ reading }) => reading?.isBilled);
    const synced = Promise.all(running.filter((_, at) => awaited.has(first[at] as Entry)));
    await waitFor(synced, isPatient ? settings.timeoutMs : settings.waitMs / 2);
    return Promise.all([...running, ...runTogether(tables, run)]);
  }

  /** A costly scan that answers for one tenant answers for all, so the others come along. */
  function shareScans(admitted: readonly Entry[], nowMs: number): void {
    const scanned = new Set<Source>();
    for (const { source, reading } of admitted) {
      if (reading?.scanMs && isCostly(reading) && source.cacheTtlMs === null) scanned.add(source);
    }
    for (const entry of [...scanned].flatMap((source) => registry.entriesOf(source))) {
      if (!entry.reading || nowMs - entry.reading.checkedAtMs < MIN_REST_MS) continue;
      entry.expire();
      if (!entry.check) open(entry, nowMs);
    }
  }

  /** The entries of a round that are checked. The round is still open, so others can join it. */
  function admit(round: Round): Entry[] {
    const nowMs = now();
    const admitted = ceiling.admit(round.entries, nowMs);
    for (const entry of admitted) if (!entry.check) open(entry, nowMs);
    shareScans(admitted, nowMs);
    for (const { isHeld, check } of round.entries) if (isHeld) check?.settle();
    return round.entries.filter(({ isHeld }) => !isHeld);
  }

  /** A timer belongs to its request, so only the round's own work stops the pulse. */
  async function start(round: Round): Promise<void> {
    const { pulse } = round;
    const entries = admit(round);
    gathering = undefined;
    const runs: Promise<unknown>[] = [];
    function check(due: readonly Entry[]): void {
      runs.push(runInOrder(due, { pulse, kind: "routine" }));
    }
    if (!store) check(entries);
    else await store.readings.divide(entries, { check, skip: (entry) => entry.check?.settle() });
    await Promise.all(runs);
    pulse.stop();
  }

  /** Takes the place of any check that was abandoned, and of its callers. */
  function open(entry: Entry, nowMs: number): Check {
    const round = (gathering ??= { entries: [], pulse: createPulse() });
    if (round.entries.push(entry) === 1) queueMicrotask(() => void start(round));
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
    refreshRelated(entry, nowMs);
    return check;
  }

  function refreshRelated(entry: Entry, nowMs: number): void {
    const sync = registry.syncOf(entry);
    // Before a table is said to be late, its sync gets one more look too.
    if (sync && nowMs >= entry.nextDeadlineMs) {
      sync.demand(entry.nextDeadlineMs);
      if (sync.isDemanded) sync.expire();
    }
    if (sync) void refresh(sync, nowMs);
    if (entry.source.dependsOn.length === 0) return;
    // A build is judged by readings from before it, so those are taken all along.
    for (const upstream of upstreamEntries(entry, registry)) void refresh(upstream, nowMs);
  }

  /** Joins a check. If it dies with its request, or began before a demand, another follows. */
  async function share(entry: Entry, check: Check): Promise<void> {
    if ((await join(check.settled)) && (!entry.isDemanded || entry.isHeld)) return;
    if (entry.check === check) entry.check = null;
    await refresh(entry);
  }

  function refresh(entry: Entry, nowMs = now()): Promise<void> | undefined {
    if (entry.isCurrent(nowMs)) return undefined;
    const { check } = entry;
    return check && !check.pulse.isBroken() ? share(entry, check) : open(entry, nowMs).settled;
  }

  /** An entry, and the chain of its syncs. */
  function withSyncs(entry: Entry | undefined): Entry[] {
    return entry ? [entry, ...withSyncs(registry.syncOf(entry))] : [];
  }

  function askAgain(asked: Entry, nowMs: number): void {
    for (const entry of withSyncs(asked)) {
      const { source, reading, askedAgainAtMs } = entry;
      if (Math.abs(nowMs - askedAgainAtMs) < ASK_AGAIN_EVERY_MS) continue;
      entry.askedAgainAtMs = nowMs;
      if (reading && !reading.isBilled && source.cacheTtlMs === null)
        entry.demand(entry.nextTurn(nowMs));
    }
  }

  async function measure(entry: Entry, kind: "measure" | "record" = "measure"): Promise<void> {
    const entries = withSyncs(entry);
    await store?.readings.pull(entries);
    const pulse = createPulse();
    await runInOrder(entries, { pulse, kind });
    pulse.stop();
    await store?.readings.flushed();
  }

  return { refresh, askAgain, measure };
}
