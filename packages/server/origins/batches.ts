import { append } from "../append.js";
import { chunk } from "../chunk.js";
import type { Database, Row } from "../database.js";
import { attempt, failureOf, firstLane, persist, type Budget } from "./gate.js";

/** One SELECT that can run alone or in a UNION with others. */
export interface Probe {
  sql: string;
  /** What it cost last time; kept between checks by whoever builds the probe. */
  habit: { costMs: number };
  /** Gets the rows of the whole statement, by key. */
  answer(rows: Map<string, Row[]>): void;
  fail(error: unknown): void;
}

const MAX_BATCH = 64;
/** A failed batch is split this many ways, so two splits isolate any one table. */
const SPLIT = 8;

/** The quickest statement seen on each database: the round trip, which is no table's fault. */
const roundTripsMs = new WeakMap<Database, number>();

function deliver(probes: readonly Probe[], rows: readonly Row[]): void {
  const byKey = new Map<string, Row[]>();
  for (const row of rows) append(byKey, String(row[0]), row);
  for (const probe of probes) probe.answer(byKey);
}

async function sendAlone(database: Database, budget: Budget, probe: Probe): Promise<void> {
  const { habit } = probe;
  const lane = habit.costMs > budget.quickMs ? "long" : firstLane(database);
  let rows: readonly Row[];
  try {
    rows = await persist(
      database,
      budget,
      async (limits) => {
        const startedMs = performance.now();
        const answer = await database.query(probe.sql, limits);
        const elapsedMs = performance.now() - startedMs;
        const roundTripMs = Math.min(elapsedMs, roundTripsMs.get(database) ?? budget.quickMs / 2);
        roundTripsMs.set(database, roundTripMs);
        habit.costMs = elapsedMs - roundTripMs;
        return answer;
      },
      lane,
    );
  } catch (error) {
    // Until it answers again it stays out of batches, which it would fail as a whole.
    const failure = failureOf(database, error);
    if (failure === "timeout") habit.costMs = Infinity;
    else if (failure !== "unreachable") habit.costMs = budget.quickMs;
    return probe.fail(error);
  }
  deliver([probe], rows);
}

async function send(database: Database, budget: Budget, probes: readonly Probe[]): Promise<void> {
  if (probes.length === 1) return sendAlone(database, budget, probes[0]!);
  const sql = probes.map((probe) => probe.sql).join(" UNION ALL ");
  let rows: readonly Row[];
  let startedMs = 0;
  try {
    rows = await attempt(database, "quick", budget, (limits) => {
      startedMs = performance.now();
      return database.query(sql, limits);
    });
  } catch (error) {
    const failure = failureOf(database, error);
    if (failure === "unreachable" || budget.deadline.remainingMs() < 1) {
      return probes.forEach((probe) => probe.fail(error));
    }
    // Many middling tables can be too slow together; their share makes the next batches smaller.
    if (failure === "timeout") {
      const shareMs = (2 * budget.quickMs) / Math.max(probes.length, SPLIT);
      for (const { habit } of probes) habit.costMs = Math.max(habit.costMs, shareMs);
    }
    const parts = chunk(probes, Math.ceil(probes.length / SPLIT));
    await Promise.all(parts.map((part) => send(database, budget, part)));
    return;
  }
  // Batches grow back for as long as they have time to spare.
  if (performance.now() - startedMs < budget.quickMs / 2) {
    for (const { habit } of probes) habit.costMs *= 0.9;
  }
  deliver(probes, rows);
}

/** Sends probes in as few statements as is safe. Each probe hears its own answer or failure. */
export function sendProbes(database: Database, budget: Budget, probes: readonly Probe[]): void {
  const mostProbes = database.probing === "batched" ? MAX_BATCH : 1;
  const batches: Probe[][] = [];
  let batchCostMs = Infinity;
  // Cheapest first, so that healthy tables never queue behind troubled ones.
  for (const probe of probes.toSorted((a, b) => a.habit.costMs - b.habit.costMs || 0)) {
    batchCostMs += probe.habit.costMs;
    const batch = batches.at(-1);
    if (batch && batch.length < mostProbes && batchCostMs <= budget.quickMs / 2) {
      batch.push(probe);
    } else {
      batches.push([probe]);
      batchCostMs = probe.habit.costMs;
    }
  }
  for (const batch of batches) void send(database, budget, batch);
}
