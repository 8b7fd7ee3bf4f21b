import { chunk } from "../../core/shared.js";
import type { Source } from "../config/source.js";
import type { Database, StatementLimits } from "../database.js";
import type { Deadline } from "../timers.js";
import type { CheckRequest } from "./check.js";
import { attempt, failureOf, firstLane, persist } from "./gate.js";
import { gathered, rejectAll, resolveAll, type Call } from "./gather.js";
import { statementOf, type Asked, type Given } from "./statement.js";
import { orderOf } from "./times.js";

/** What can be sent alone, or in one statement with others. */
export interface Question extends Asked {
  database: Database;
  sender: Sender;
  /** The checks that it is for, which pay for it. */
  requests: readonly CheckRequest[];
  /** What such a question took last time. The sender keeps it. */
  memo: { lastMs: number };
  /** It is large, and shares a statement only with its sync. */
  isLarge?: boolean;
  /** It had better be split than run long. */
  isQuickOnly?: boolean;
}

export interface Answer extends Given {
  /** The server's time at the start of the statement; NaN where it is not known. */
  clockMs: number;
  /** How long the whole statement took, and this question's share of that. */
  elapsedMs: number;
  costMs: number;
  /** The syncs of its checks that were read in the same statement, or before it. */
  syncs: ReadonlySet<CheckRequest>;
}

type Batch = Call<Question, Answer>[];

/** Engines that do not batch give each question columns of its own, so they take fewer. */
const MAX_BATCH = { batched: 64, withSync: 8 };

/** The quickest statement seen on each database: the round trip, which is no table's fault. */
const roundTripsMs = new WeakMap<Database, number>();

/** Eight ways, so that two splits isolate any one table of a batch. */
export function split<T>(items: readonly T[]): [T, ...T[]][] {
  return chunk(items, Math.ceil(items.length / 8));
}

/** Whether a table and its sync can be read in one statement. */
export function mayJoinSync(database: Database): boolean {
  return database.asText !== undefined || database.probing === "single";
}

/** Syncs first, so that their tables can join them; then cheapest first, ahead of troubled ones. */
function batchesOf(all: Batch, database: Database, mostMs: number): Batch[] {
  const isBatched = database.probing === "batched";
  const syncs = new Set<CheckRequest | undefined>();
  for (const { item } of all) for (const { sync } of item.requests) syncs.add(sync);
  const rankOf = ({ requests }: Question): number =>
    requests.some((one) => syncs.has(one)) ? 0 : 1;
  const batches: Batch[] = [];
  const batchOfSync = new Map<CheckRequest | undefined, Batch>();
  let open: Batch | undefined;

  for (const call of all.toSorted(
    ({ item: a }, { item: b }) => rankOf(a) - rankOf(b) || a.memo.lastMs - b.memo.lastMs || 0,
  )) {
    const { requests, memo, wrap, isLarge } = call.item;
    const hasRoom = (batch: Batch | undefined): boolean =>
      batch !== undefined &&
      batch.length < MAX_BATCH[isBatched ? "batched" : "withSync"] &&
      batch.reduce((sumMs, { item }) => sumMs + item.memo.lastMs, memo.lastMs) <= mostMs;
    const maySharePlace = isBatched && !isLarge && !wrap;
    const places = [batchOfSync.get(requests[0]?.sync), maySharePlace ? open : undefined];
    const batch = (wrap ? undefined : places.find(hasRoom)) ?? [];
    if (batch.push(call) === 1) batches.push(batch);
    if (batch.length === 1 && maySharePlace) open = batch;
    if (!mayJoinSync(database) || wrap) continue;
    for (const request of requests) if (syncs.has(request)) batchOfSync.set(request, batch);
  }
  return batches;
}

/** Sends the questions of one tick in as few statements as is safe. Each gets its own answer or failure. */
export const ask = gathered<Question, Answer>(
  [({ sender }) => sender, ({ database }) => database],
  async (calls) => {
    const { sender, database } = calls[0].item;
    const batches = batchesOf(calls, database, sender.quickMs / 2);
    await Promise.all(batches.map((batch) => sender.send(database, batch)));
  },
);

/** Sends the statements of checks that began together, and keeps count of what each check cost. */
export class Sender {
  readonly #costsMs = new Map<CheckRequest, number>();
  readonly #running = new Set<{ requests: readonly CheckRequest[]; startedMs: number }>();

  /** The sources with a check that a mark may put off. */
  readonly marked = new Set<Source>();

  constructor(
    readonly deadline: Deadline,
    /** How long a statement may run in the quick lane. */
    readonly quickMs: number,
    /** The checks that have no finding yet. */
    private readonly open: ReadonlyMap<CheckRequest, unknown>,
  ) {
    for (const { source, unlessMark } of open.keys()) if (unlessMark) this.marked.add(source);
  }

  /** A batch gets one try, and is then split. A question that is alone is tried until the deadline. */
  async send(database: Database, batch: Batch): Promise<void> {
    const questions = batch.map(({ item }) => item);
    const alone = batch.length === 1 ? questions[0] : undefined;
    const isSlow = alone && alone.memo.lastMs > this.quickMs && !alone.isQuickOnly;
    const lane = isSlow ? "long" : firstLane(database);
    const work = (limits: StatementLimits): Promise<Answer[]> =>
      this.#run(database, questions, limits);
    try {
      const answers = alone
        ? persist(database, this, work, { lane, mayRunLong: !alone.isQuickOnly })
        : attempt(database, lane, this, work);
      resolveAll(batch, await answers);
    } catch (error) {
      const failure = failureOf(database, error);
      if (failure === "unreachable") return rejectAll(batch, error);
      // Until it answers again it stays out of batches, which it would fail as a whole.
      if (alone) alone.memo.lastMs = failure === "timeout" ? Infinity : this.quickMs;
      // Many middling tables can be too slow together; their share makes the next batches smaller.
      const shareMs = failure === "timeout" ? (2 * this.quickMs) / Math.max(batch.length, 6) : 0;
      for (const { memo } of questions) memo.lastMs = Math.max(memo.lastMs, shareMs);
      if (alone || this.deadline.remainingMs() < 1) return rejectAll(batch, error);
      await Promise.all(split(batch).map((part) => this.send(database, part)));
    }
  }

  costOf(request: CheckRequest): number {
    return this.#costsMs.get(request) ?? 0;
  }

  /** Charges for the statements that are still running, when time is up. */
  abandon(): void {
    for (const { requests, startedMs } of this.#running)
      this.charge(requests, performance.now() - startedMs);
  }

  /** Shares a cost among checks. */
  charge(requests: readonly CheckRequest[], costMs: number): void {
    for (const one of requests) this.#costsMs.set(one, this.costOf(one) + costMs / requests.length);
  }

  /** One try. A batch that fails costs nobody anything: the question at fault pays when alone. */
  async #run(
    database: Database,
    batch: readonly Question[],
    limits: StatementLimits,
  ): Promise<Answer[]> {
    const { sql, read } = statementOf(database, batch);
    const syncs = this.#syncsSeenBy(batch);
    const requests = batch.length === 1 ? (batch[0]?.requests ?? []) : [];
    const running = { requests, startedMs: performance.now() };
    function onConnected(): void {
      running.startedMs = performance.now();
      limits.onConnected?.();
    }
    this.#running.add(running);
    try {
      const { given, clock } = read(await database.query(sql, { ...limits, onConnected }));
      const elapsedMs = performance.now() - running.startedMs;
      const sharesMs = this.#share(database, batch, elapsedMs);
      const clockMs = orderOf(clock);
      return given.map(({ rows, mark }, at) => {
        return { rows, mark, clockMs, elapsedMs, costMs: sharesMs[at] ?? 0, syncs };
      });
    } catch (error) {
      const isOwnFault = failureOf(database, error) !== "locked";
      if (isOwnFault) this.charge(requests, performance.now() - running.startedMs);
      throw error;
    } finally {
      this.#running.delete(running);
    }
  }

  #syncsSeenBy(batch: readonly Question[]): Set<CheckRequest> {
    const requests = batch.flatMap((question) => question.requests);
    const syncs = requests.map(({ sync }) => sync).filter((sync) => sync !== undefined);
    const together = new Set(syncs.length > 0 ? requests : []);
    return new Set(syncs.filter((sync) => together.has(sync) || !this.open.has(sync)));
  }

  /** Charges each question its share of a statement, by what it took before. */
  #share(database: Database, batch: readonly Question[], elapsedMs: number): number[] {
    const roundTripMs = Math.min(elapsedMs, roundTripsMs.get(database) ?? this.quickMs / 2);
    roundTripsMs.set(database, roundTripMs);
    const weightOf = ({ memo }: Question): number => 1 + Math.min(memo.lastMs, this.quickMs);
    const weight = batch.reduce((sum, question) => sum + weightOf(question), 0);
    return batch.map((question) => {
      const costMs = (elapsedMs * weightOf(question)) / weight;
      this.charge(question.requests, costMs);
      if (batch.length === 1) question.memo.lastMs = elapsedMs - roundTripMs;
      // Batches grow back for as long as they have time to spare.
      else if (elapsedMs < this.quickMs / 2) question.memo.lastMs *= 0.9;
      return costMs;
    });
  }
}
