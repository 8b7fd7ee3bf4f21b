import type { Problem } from "../../core/shared.js";
import type { Report } from "../errors.js";
import type { Checker } from "../origins/checker.js";
import { nextReading, type Finding } from "./reading.js";
import type { Slot } from "./slot.js";
import type { Source } from "../config/source.js";
import type { Sharing } from "../store/sharing.js";

/** A check that this instance made. Readings taken from the store are not checks. */
export interface CheckEvent {
  source: string;
  durationMs: number;
  problem: Problem | null;
}

/** A check that callers share. */
export interface Check {
  isOver: boolean;
  /** Resolves when the reading is in the cache and the store has had its chance. Never rejects. */
  settled: Promise<void>;
}

interface OpenCheck extends Check {
  resolve(saved?: Promise<void>): void;
}

export interface Cache {
  /** Joins the slot's check, or starts one together with all others asked for in this tick. */
  refresh(slot: Slot): Check;
  /** A check of its own, which begins after this call. */
  measure(slot: Slot): Promise<void>;
  listeners: Set<(event: CheckEvent) => void>;
}

interface CacheParts {
  checker: Checker;
  sharing: Sharing | undefined;
  now: () => number;
  report: Report;
}

export function createCache({ checker, sharing, now, report }: CacheParts): Cache {
  const open = new Map<Slot, OpenCheck>();
  const listeners: Cache["listeners"] = new Set();
  const reported = new Map<Slot, string>();
  let due: Slot[] = [];

  function close(slot: Slot, saved?: Promise<void>): void {
    const check = open.get(slot);
    if (!check) return;
    open.delete(slot);
    check.isOver = true;
    check.resolve(saved);
  }

  function reportNewProblem(slot: Slot, problem: Problem | null, finding: Finding): void {
    if (!problem) return void reported.delete(slot);
    if (reported.get(slot) === problem.reason) return;
    reported.set(slot, problem.reason);
    const detail = "detail" in finding ? ` ${finding.detail}` : "";
    report(problem.meaning + detail, { source: slot.source.id, reason: problem.reason });
  }

  /** `lead` puts a measurement after a routine check that another instance began in the same ms. */
  function check(slots: readonly Slot[], lead = 0, onChecked?: () => void): void {
    const startedMs = performance.now();
    const nowMs = now();
    const begun = new Map<Source, { slot: Slot; turn: number; shared: Check | undefined }>();
    for (const slot of slots) {
      begun.set(slot.source, { slot, turn: slot.nextTurn(nowMs + lead), shared: open.get(slot) });
    }

    checker([...begun.keys()], (source, finding) => {
      const { slot, turn, shared } = begun.get(source)!;
      const reading = nextReading(slot.reading, finding, source.timeZone, now());
      if (slot.accept(Object.assign(reading, { turn }))) {
        close(slot, sharing?.save(slot));
        reportNewProblem(slot, reading.problem, finding);
      } else if (open.get(slot) === shared) {
        // Overtaken: it releases its own callers, but not those of a check opened since.
        close(slot);
      }
      for (const listener of listeners) {
        const durationMs = performance.now() - startedMs;
        listener({ source: source.id, durationMs, problem: reading.problem });
      }
      onChecked?.();
    });
  }

  function startDue(): void {
    const slots = due;
    due = [];
    if (sharing) void sharing.divide(slots, { check, skip: close });
    else check(slots);
  }

  return {
    listeners,
    refresh(slot) {
      const running = open.get(slot);
      if (running) return running;
      let resolve!: OpenCheck["resolve"];
      const settled = new Promise<void>((done) => (resolve = done));
      const started = { isOver: false, settled, resolve };
      open.set(slot, started);
      if (due.push(slot) === 1) queueMicrotask(startDue);
      return started;
    },
    async measure(slot) {
      if (sharing) await sharing.pull([slot]);
      await new Promise<void>((resolve) => check([slot], 1, resolve));
      await sharing?.flushed();
    },
  };
}
