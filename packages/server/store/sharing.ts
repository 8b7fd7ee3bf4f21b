import type { Entry } from "../registry/entry.js";
import { pause, waitFor } from "../timers.js";
import { adopt, recallAll } from "./adoption.js";
import type { StoreParts } from "./parts.js";
import type { EntryProof } from "./proofs.js";
import { claimChecks, selectReadings } from "./readings.js";
import { inParts } from "./sql.js";

/** Readings that other instances took. Nothing here rejects: without its store, one checks alone. */
export interface Sharing {
  /** Brings newer stored readings into the entries. */
  pull(entries: readonly Entry[], patienceMs?: number): Promise<unknown>;
  /** Decides for each due entry whether this instance checks it or takes another's reading. */
  divide(entries: readonly Entry[], outcomes: Outcomes): Promise<void>;
}

export interface Outcomes {
  check: (entries: readonly Entry[]) => void;
  skip: (entry: Entry) => void;
}

interface Sought extends EntryProof {
  /** Of the stored row, when it was last read. */
  seenTurn: number;
}

/** How long one instance's claim keeps the others from checking; also the cost of its crash. */
const LEASE_MS = 5000;

const mayBeNew = ({ source, reading }: Entry): boolean => source.awaitsFirstLoad && !reading;

export function createSharing({ sql, guard, proofs, settings, registry }: StoreParts): Sharing {
  const { now } = settings;
  const leaseMs = Math.ceil(Math.min(LEASE_MS, settings.timeoutMs / 2));

  async function seek(entries: readonly Entry[], patienceMs: number): Promise<Sought[]> {
    if (guard.isAvoided()) return [];
    // At a cold start this opens the connection, which the check would have to wait for too.
    const proven = await proofs.of(entries, 3 * patienceMs);
    return proven
      .filter(({ source }) => registry.isDefined(source))
      .map((one) => ({ ...one, seenTurn: 0 }));
  }

  async function adoptStored(sought: readonly Sought[]): Promise<void> {
    const stored = await selectReadings(sql, sought);
    sought.forEach((one, at) => {
      const row = stored[at];
      one.seenTurn = row?.turn ?? 0;
      // After a reload, the proof may be of another function's rows.
      if (row && one.entry.source === one.source) adopt(one.entry, row, one.proof, now());
    });
  }

  /** One look at the store. Gives those that another instance is checking. */
  async function divideOnce(sought: readonly Sought[], skip: Outcomes["skip"]): Promise<Sought[]> {
    // It may be the first to connect.
    if (!(await guard.briefly(() => adoptStored(sought), 2 * guard.patienceMs))) return [];
    const nowMs = now();
    const contested: Sought[] = [];
    for (const one of sought) {
      if (one.entry.isCurrent(nowMs)) skip(one.entry);
      // Waiting is of use only for a reading that could stand in, and an unknown tenant gets no row.
      else if (one.proof.kind === "proven" && registry.isKnown(one.entry)) contested.push(one);
    }
    if (contested.length === 0) return [];
    const others = await guard.briefly(() => claimChecks(sql, contested, { nowMs, leaseMs }));
    return others?.value ?? [];
  }

  async function divideAll(entries: readonly Entry[], { check, skip }: Outcomes): Promise<void> {
    const undecided = new Set(entries);
    function checkAllBut(awaited: readonly Sought[]): void {
      const kept = new Set(awaited.map(({ entry }) => entry));
      const own = [...undecided].filter((entry) => !kept.has(entry));
      for (const entry of own) undecided.delete(entry);
      if (own.length > 0) check(own);
    }
    function settle(entry: Entry): void {
      undecided.delete(entry);
      skip(entry);
    }

    let awaited = await seek(entries, guard.patienceMs);
    checkAllBut(awaited);
    const givesUpAtMs = performance.now() + 2 * leaseMs;
    for (let pauseMs = 20; awaited.length > 0; pauseMs = Math.min(1.5 * pauseMs, 250)) {
      const left = await inParts(awaited, (part) => divideOnce(part, settle));
      awaited = performance.now() < givesUpAtMs ? left : [];
      checkAllBut(awaited);
      if (awaited.length > 0) await pause(pauseMs);
    }
  }

  /** The pulls of one tick, such as a `peek` for each tenant, share their statements. */
  const gathering = new Map<number, { entries: Set<Entry>; done: Promise<unknown> }>();

  function gather(patienceMs: number) {
    const entries = new Set<Entry>();
    const done = Promise.resolve().then(async () => {
      gathering.delete(patienceMs);
      await inParts(await seek([...entries], patienceMs), async (part) => {
        await guard.briefly(() => adoptStored(part), 2 * patienceMs);
      });
    });
    gathering.set(patienceMs, { entries, done });
    return { entries, done };
  }

  return {
    pull(entries, patienceMs = guard.patienceMs) {
      const batch = gathering.get(patienceMs) ?? gather(patienceMs);
      for (const entry of entries) batch.entries.add(entry);
      // Each step has its own patience, and a caller who names one means it for them all.
      return patienceMs === guard.patienceMs ? batch.done : waitFor(batch.done, patienceMs);
    },

    async divide(entries, outcomes) {
      const [unsure, others] = [entries.filter(mayBeNew), entries.filter((one) => !mayBeNew(one))];
      await Promise.all([
        divideAll(others, outcomes),
        // Only the store tells an emptied table from a new one, so it is asked even when it is slow.
        unsure.length > 0 &&
          guard.patiently(() => recallAll(sql, unsure)).then(() => divideAll(unsure, outcomes)),
      ]);
    },
  };
}
