import { chunk, groupBy } from "../../core/shared.js";
import type { Source } from "../config/source.js";
import { gather } from "../probe/gather.js";
import type { Entry } from "../registry/entry.js";
import { pause, waitFor } from "../timers.js";
import { adopt } from "./adoption.js";
import type { StoredDefinitions } from "./definitions.js";
import type { Guard } from "./guard.js";
import { createPace } from "./pace.js";
import type { StoreParts } from "./parts.js";
import type { Places, Proof } from "./places.js";
import { claimChecks, selectReadings, type Keyed } from "./readings.js";
import { ROWS_PER_STATEMENT, type Sql } from "./sql.js";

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

export interface SharingParts extends StoreParts {
  sql: Sql;
  guard: Guard;
  places: Places;
  definitions: StoredDefinitions;
}

interface Sought extends Keyed {
  source: Source;
  proof: Proof;
  /** Of the stored row, when it was last read. */
  seenTurn: number;
}

interface Pull {
  entries: readonly Entry[];
  patienceMs: number;
  resolve: (pulling: Promise<void>) => void;
}

/** How long one instance's claim keeps the others from checking; also the cost of its crash. */
const LEASE_MS = 5000;

export function createSharing(parts: SharingParts): Sharing {
  const { sql, guard, places, definitions, settings, registry } = parts;
  const { now } = settings;
  const leaseMs = Math.ceil(Math.min(LEASE_MS, settings.timeoutMs / 2));

  /** Leaves out what cannot be looked up in time. */
  async function locate(
    entries: readonly Entry[],
    use: "find" | "renew",
    patienceMs: number,
  ): Promise<Sought[]> {
    if (guard.isAvoided()) return [];
    const asked = await Promise.all(
      entries.map(async (entry) => {
        const { source } = entry;
        // At a cold start this opens the connection, which the check would have to wait for too.
        return { entry, source, proof: await places.proofOf(entry, 3 * patienceMs), seenTurn: 0 };
      }),
    );
    const ready = asked.filter(
      ({ source, proof }) => proof.kind !== "pending" && registry.isDefined(source),
    );
    const sources = [...new Set(ready.map(({ source }) => source))];
    const isFound = await guard.briefly(() => definitions[use](sources), 2 * patienceMs);
    if (!isFound) return [];
    return ready.flatMap((one) => {
      const key = definitions.keyOf(one.source.id);
      return key === undefined ? [] : [{ ...one, key }];
    });
  }

  async function adoptStored(sought: readonly Sought[]): Promise<void> {
    const stored = await selectReadings(sql, sought);
    for (const one of sought) {
      const row = stored.get(one.entry);
      one.seenTurn = row?.turn ?? 0;
      // After a reload, the proof may be of another function's rows.
      if (row && one.entry.source === one.source) adopt(one.entry, row, one.proof, now());
    }
  }

  /** One look at the store. Gives those that another instance is checking. */
  async function divideOnce(sought: readonly Sought[], skip: Outcomes["skip"]): Promise<Sought[]> {
    if (!(await guard.briefly(() => adoptStored(sought)))) return [];
    const nowMs = now();
    const contested: Sought[] = [];
    for (const one of sought) {
      if (one.entry.isCurrent(nowMs)) skip(one.entry);
      // Waiting is of use only for a reading that could stand in, and an unknown tenant gets no row.
      else if (one.proof.kind === "proven" && registry.isKnown(one.entry)) contested.push(one);
    }
    if (contested.length === 0) return [];
    const claimed = await guard.briefly(() => claimChecks(sql, contested, { nowMs, leaseMs }));
    const own = new Set(claimed?.value);
    return claimed ? contested.filter(({ entry }) => !own.has(entry)) : [];
  }

  async function pullNow(entries: readonly Entry[], patienceMs: number): Promise<void> {
    const pace = createPace();
    for (const part of chunk(await locate(entries, "find", patienceMs), ROWS_PER_STATEMENT)) {
      await guard.briefly(() => adoptStored(part), patienceMs);
      await pace();
    }
  }

  /** The pulls of one tick, such as a `peek` for each tenant, share their statements. */
  const addPull = gather<Pull>((pulls) => {
    for (const alike of groupBy(pulls, ({ patienceMs }) => patienceMs)) {
      const entries = new Set(alike.flatMap((pull) => pull.entries));
      const pulling = pullNow([...entries], alike[0].patienceMs);
      for (const { resolve } of alike) resolve(pulling);
    }
  });

  return {
    pull(entries, patienceMs = guard.patienceMs) {
      const pulling = new Promise<void>((resolve) => addPull({ entries, patienceMs, resolve }));
      // Each step has its own patience, and a caller who names one means it for them all.
      return patienceMs === guard.patienceMs ? pulling : waitFor(pulling, patienceMs);
    },

    async divide(entries, { check, skip }) {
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

      let awaited = await locate(entries, "renew", guard.patienceMs);
      checkAllBut(awaited);
      const givesUpAtMs = performance.now() + 2 * leaseMs;
      const pace = createPace();
      for (let pauseMs = 20; awaited.length > 0; pauseMs = Math.min(1.5 * pauseMs, 250)) {
        const left: Sought[] = [];
        for (const part of chunk(awaited, ROWS_PER_STATEMENT)) {
          await pace();
          left.push(...(await divideOnce(part, settle)));
        }
        awaited = performance.now() < givesUpAtMs ? left : [];
        checkAllBut(awaited);
        if (awaited.length > 0) await pause(pauseMs);
      }
    },
  };
}
