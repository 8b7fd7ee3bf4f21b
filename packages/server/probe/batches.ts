import { append, chunk } from "../../core/shared.js";
import type { Database, StatementLimits } from "../database.js";
import { attempt, failureOf, firstLane, persist, type Budget } from "./gate.js";
import { gather } from "./gather.js";
import type { Cost } from "./memo.js";
import { statementOf, type ProbeRow, type Select } from "./sql.js";
import { charge, type Task } from "./task.js";
import { orderOf } from "./times.js";

/** A question that can be sent alone or in a UNION with others. */
export interface Probe {
  selects: Select[];
  /** The checks that it is for, which pay for it. */
  tasks: readonly Task[];
  cost: Cost;
  isAlone?: boolean;
  /** Its sender would rather split it than have it run long. */
  isQuickOnly?: boolean;
  /** Changes the whole statement, which is then its own. */
  wrap?: ((sql: string) => string) | undefined;
}

export interface Answer {
  rows: ProbeRow[];
  /** The server's time at the start of the statement; NaN where it is not known. */
  clockMs: number;
  /** How long the whole statement took. */
  elapsedMs: number;
  /** This probe's share of that. */
  costMs: number;
}

/** Sends the probes of one tick in as few statements as is safe. Each gets its own answer or failure. */
export interface ProbeSender {
  database: Database;
  budget: Budget;
  ask(probe: Probe): Promise<Answer>;
  /** Charges for the statements that are still running, when time is up. */
  abandon(): void;
}

interface Asked extends Probe {
  resolve(answer: Answer): void;
  reject(error: unknown): void;
}

const MAX_BATCH = 64;
/** A failed statement is split this many ways, so two splits isolate any one table of a batch. */
const SPLIT = 8;

/** The quickest statement seen on each database: the round trip, which is no table's fault. */
const roundTripsMs = new WeakMap<Database, number>();

export function split<T>(items: readonly T[]): T[][] {
  return chunk(items, Math.ceil(items.length / SPLIT));
}

/** Cheapest first, so that healthy tables never queue behind troubled ones. */
function batchesOf(probes: readonly Asked[], { probing }: Database, quickMs: number): Asked[][] {
  const batches: Asked[][] = [];
  let open: Asked[] = [];
  let openMs = Infinity;
  for (const probe of probes.toSorted((a, b) => a.cost.lastMs - b.cost.lastMs || 0)) {
    if (probing !== "batched" || probe.isAlone || probe.wrap) {
      batches.push([probe]);
      continue;
    }
    openMs += probe.cost.lastMs;
    if (open.length < MAX_BATCH && openMs <= quickMs / 2) {
      open.push(probe);
    } else {
      batches.push((open = [probe]));
      openMs = probe.cost.lastMs;
    }
  }
  return batches;
}

export function createSender(database: Database, budget: Budget): ProbeSender {
  const { quickMs, deadline } = budget;
  const running = new Set<() => void>();

  /** One try. A batch that fails costs nobody anything: the probe at fault pays when it is alone. */
  async function run(probes: readonly Asked[], limits: StatementLimits): Promise<void> {
    const alone = probes.length === 1 ? probes[0] : undefined;
    const { sql, read } = statementOf(
      database,
      probes.map(({ selects }) => selects),
    );
    let startedMs = performance.now();
    const chargeAlone = (): void => charge(alone?.tasks ?? [], performance.now() - startedMs);
    function onConnected(): void {
      startedMs = performance.now();
      limits.onConnected?.();
    }
    running.add(chargeAlone);
    try {
      const rows = await database.query(alone?.wrap?.(sql) ?? sql, { ...limits, onConnected });
      deliver(probes, performance.now() - startedMs, rows.map(read));
    } catch (error) {
      if (failureOf(database, error) !== "locked") chargeAlone();
      throw error;
    } finally {
      running.delete(chargeAlone);
    }
  }

  function deliver(probes: readonly Asked[], elapsedMs: number, rows: readonly ProbeRow[]): void {
    const roundTripMs = Math.min(elapsedMs, roundTripsMs.get(database) ?? quickMs / 2);
    roundTripsMs.set(database, roundTripMs);
    const byProbe = new Map<number, ProbeRow[]>();
    for (const row of rows) append(byProbe, Number(row.probe), row);
    const clockMs = orderOf(rows[0]?.clock);
    const weightOf = ({ cost }: Probe): number => 1 + Math.min(cost.lastMs, quickMs);
    const weight = probes.reduce((sum, probe) => sum + weightOf(probe), 0);
    for (const [at, probe] of probes.entries()) {
      const share = weightOf(probe) / weight;
      charge(probe.tasks, share * elapsedMs);
      if (probes.length === 1) probe.cost.lastMs = elapsedMs - roundTripMs;
      // Batches grow back for as long as they have time to spare.
      else if (elapsedMs < quickMs / 2) probe.cost.lastMs *= 0.9;
      probe.resolve({ rows: byProbe.get(at) ?? [], clockMs, elapsedMs, costMs: share * elapsedMs });
    }
  }

  async function sendAlone(probe: Asked): Promise<void> {
    const { cost, isQuickOnly } = probe;
    const first = firstLane(database);
    const work = (limits: StatementLimits): Promise<void> => run([probe], limits);
    const lane = cost.lastMs > quickMs && !isQuickOnly ? "long" : first;
    try {
      await persist(database, budget, work, { lane, mayRunLong: !isQuickOnly });
    } catch (error) {
      // Until it answers again it stays out of batches, which it would fail as a whole.
      const failure = failureOf(database, error);
      if (failure === "timeout") cost.lastMs = Infinity;
      else if (failure !== "unreachable") cost.lastMs = quickMs;
      probe.reject(error);
    }
  }

  async function send(probes: readonly Asked[]): Promise<void> {
    if (probes.length === 1 && probes[0]) return sendAlone(probes[0]);
    try {
      await attempt(database, "quick", budget, (limits) => run(probes, limits));
    } catch (error) {
      const failure = failureOf(database, error);
      if (failure === "unreachable" || deadline.remainingMs() < 1) {
        return probes.forEach((probe) => probe.reject(error));
      }
      // Many middling tables can be too slow together; their share makes the next batches smaller.
      if (failure === "timeout") {
        const shareMs = (2 * quickMs) / Math.max(probes.length, SPLIT);
        for (const { cost } of probes) cost.lastMs = Math.max(cost.lastMs, shareMs);
      }
      await Promise.all(split(probes).map(send));
    }
  }

  const add = gather<Asked>((probes) => {
    for (const batch of batchesOf(probes, database, quickMs)) void send(batch);
  });

  return {
    database,
    budget,
    ask: (probe) => new Promise((resolve, reject) => add({ resolve, reject, ...probe })),
    abandon: () => running.forEach((chargeSoFar) => chargeSoFar()),
  };
}
