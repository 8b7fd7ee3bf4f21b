import type { Source } from "../config/source.js";
import { createPulse, join, type Pulse } from "../timers.js";
import { Ceiling } from "./ceiling.js";
import { isCostly, MIN_REST_MS } from "./due.js";
import type { Check, Entry } from "./entry.js";
import { upstreamEntries } from "./lineage.js";
import { Runner, type CheckParts } from "./run.js";

/** The checks that were asked for in one tick. */
interface Round {
  entries: Entry[];
  pulse: Pulse;
}

const ASK_AGAIN_EVERY_MS = 1000;

/** Decides which entries are checked, and lets callers share each check. */
export class Checks {
  readonly #ceiling: Ceiling;
  readonly #runner: Runner;
  #round: Round | undefined;

  constructor(private readonly parts: CheckParts) {
    this.#ceiling = new Ceiling(parts.report);
    this.#runner = new Runner(parts, this.#ceiling, (entry) => this.refresh(entry));
  }

  /**
   * Undefined where the reading is current. Otherwise joins the entry's check, or starts one
   * together with all others asked for in this tick, and resolves when that is over, or when the
   * ceiling holds it. Never rejects.
   */
  refresh(entry: Entry, nowMs = this.parts.settings.now()): Promise<void> | undefined {
    if (entry.isCurrent(nowMs)) return undefined;
    const { check } = entry;
    if (check && !check.pulse.isBroken()) return this.#join(entry, check);
    return this.#open(entry, nowMs).settled;
  }

  /** A reader's "Check again": makes the entry due, unless it is billed or has a `cacheTtl`. */
  askAgain(asked: Entry, nowMs: number): void {
    for (const entry of this.#withSyncs(asked)) {
      const { source, reading, askedAgainAtMs } = entry;
      if (Math.abs(nowMs - askedAgainAtMs) < ASK_AGAIN_EVERY_MS) continue;
      entry.askedAgainAtMs = nowMs;
      if (reading && !reading.isBilled && source.cacheTtlMs === null)
        entry.demand(entry.nextTurn(nowMs));
    }
  }

  /** A check of its own, and of its sync, which begins after this call. `record` retries no refused login. */
  async measure(entry: Entry, kind: "measure" | "record"): Promise<void> {
    const { store } = this.parts;
    const entries = this.#withSyncs(entry);
    await store?.sharing.pull(entries);
    const pulse = createPulse();
    await this.#runner.run(entries, { pulse, kind });
    pulse.stop();
    await store?.readings.flushed();
  }

  #withSyncs(entry: Entry | undefined): Entry[] {
    return entry ? [entry, ...this.#withSyncs(this.parts.registry.syncOf(entry))] : [];
  }

  /** If the check dies with its request, or began before a demand, another follows. */
  async #join(entry: Entry, check: Check): Promise<void> {
    if ((await join(check.settled)) && (!entry.isDemanded || entry.isHeld)) return;
    if (entry.check === check) entry.check = null;
    await this.refresh(entry);
  }

  /** Adds a check to this tick's round. It takes the place of an abandoned one, and of its callers. */
  #open(entry: Entry, nowMs: number): Check {
    const round = (this.#round ??= { entries: [], pulse: createPulse() });
    if (round.entries.push(entry) === 1) queueMicrotask(() => void this.#start(round));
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

    const { registry } = this.parts;
    const sync = registry.syncOf(entry);
    // At the table's deadline its sync is read first, which spares the table a second read.
    if (nowMs >= entry.nextDeadlineMs) sync?.insist(entry.nextDeadlineMs);
    if (sync) void this.refresh(sync, nowMs);
    // A build is judged by readings from before it, so those are taken all along.
    if (entry.source.dependsOn.length > 0)
      for (const upstream of upstreamEntries(entry, registry)) void this.refresh(upstream, nowMs);
    return check;
  }

  /** A timer belongs to its request, so only the round's own work stops the pulse. */
  async #start(round: Round): Promise<void> {
    const { store, settings } = this.parts;
    const run = { pulse: round.pulse, kind: "routine" } as const;
    const entries = this.#admit(round, settings.now());
    this.#round = undefined;
    const runs = store ? [] : [this.#runner.run(entries, run)];
    for await (const part of store?.sharing.divide(entries) ?? []) {
      const nowMs = settings.now();
      for (const entry of part) if (entry.isCurrent(nowMs)) entry.check?.settle();
      const due = part.filter((entry) => !entry.isCurrent(nowMs));
      runs.push(this.#runner.run(due, run));
    }
    await Promise.all(runs);
    round.pulse.stop();
  }

  /** The entries of a round that the ceiling lets through. The round is still open, so others can join. */
  #admit({ entries }: Round, nowMs: number): Entry[] {
    const scanned = new Set<Source>();
    for (const entry of this.#ceiling.admit(entries, nowMs)) {
      const { source, reading, check } = entry;
      if (!check) this.#open(entry, nowMs);
      if (reading?.scanMs && isCostly(reading) && source.cacheTtlMs === null) scanned.add(source);
    }
    // A costly scan that answers for one tenant answers for all, so the others come along.
    for (const entry of [...scanned].flatMap((source) => this.parts.registry.entriesOf(source))) {
      if (!entry.reading || nowMs - entry.reading.checkedAtMs < MIN_REST_MS) continue;
      entry.expire();
      if (!entry.check) this.#open(entry, nowMs);
    }
    for (const { isHeld, check } of entries) if (isHeld) check?.settle();
    return entries.filter(({ isHeld }) => !isHeld);
  }
}
