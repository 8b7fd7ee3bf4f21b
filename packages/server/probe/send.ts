import { append, chunk } from "../../core/shared.js";
import type { Database, StatementLimits } from "../database.js";
import type { CheckRequest } from "./check.js";
import type { Deadline } from "../timers.js";
import { attempt, failureOf, firstLane, persist } from "./gate.js";
import { statementOf, type Asked, type ProbeRow } from "./statement.js";
import { orderOf } from "./times.js";

/** What can be sent alone, or in one statement with others. */
export interface Question extends Asked {
  /** The checks that it is for, which pay for it. */
  requests: readonly CheckRequest[];
  /** What such a question took last time. The sender keeps it. */
  memo: { lastMs: number };
  /** It is large, and shares a statement only with its sync. */
  isLarge?: boolean;
  /** It had better be split than run long. */
  isQuickOnly?: boolean;
}

export interface Answer {
  rows: ProbeRow[];
  /** The server's time at the start of the statement; NaN where it is not known. */
  clockMs: number;
  /** How long the whole statement took, and this question's share of that. */
  elapsedMs: number;
  costMs: number;
  /** The syncs of its checks that were read in the same statement, or before it. */
  syncs: ReadonlySet<CheckRequest>;
}

/** Engines that do not batch give each question columns of its own, so they take fewer. */
const MAX_BATCH = { batched: 64, withSync: 8 };

/** The quickest statement seen on each database: the round trip, which is no table's fault. */
const roundTripsMs = new WeakMap<Database, number>();

/** Eight ways, so that two splits isolate any one table of a batch. */
export function split<T>(items: readonly T[]): T[][] {
  return chunk(items, Math.ceil(items.length / 8));
}

/** Whether a table and its sync can be read in one statement. */
export function mayJoinSync(database: Database): boolean {
  return database.asText !== undefined || database.probing === "single";
}

/** Syncs first, so that their tables can join them; then cheapest first, ahead of troubled ones. */
function batchesOf<Q extends Question>(
  all: readonly Q[],
  database: Database,
  mostMs: number,
): Q[][] {
  const isBatched = database.probing === "batched";
  const syncs = new Set(all.flatMap(({ requests }) => requests.flatMap(({ sync }) => sync ?? [])));
  const rankOf = ({ requests }: Q): number => (requests.some((one) => syncs.has(one)) ? 0 : 1);
  const batches: Q[][] = [];
  const batchOfSync = new Map<CheckRequest | undefined, Q[]>();
  let open: Q[] | undefined;

  for (const question of all.toSorted(
    (a, b) => rankOf(a) - rankOf(b) || a.memo.lastMs - b.memo.lastMs || 0,
  )) {
    const { requests, memo, wrap, isLarge } = question;
    const hasRoom = (batch: Q[] | undefined): boolean =>
      batch !== undefined &&
      batch.length < MAX_BATCH[isBatched ? "batched" : "withSync"] &&
      batch.reduce((sumMs, other) => sumMs + other.memo.lastMs, memo.lastMs) <= mostMs;
    const maySharePlace = isBatched && !isLarge && !wrap;
    const places = [batchOfSync.get(requests[0]?.sync), maySharePlace ? open : undefined];
    const batch = (wrap ? undefined : places.find(hasRoom)) ?? [];
    if (batch.push(question) === 1) batches.push(batch);
    if (batch.length === 1 && maySharePlace) open = batch;
    if (!mayJoinSync(database) || wrap) continue;
    for (const request of requests) if (syncs.has(request)) batchOfSync.set(request, batch);
  }
  return batches;
}

/** Sends the statements of checks that began together, and keeps count of what each check cost. */
export class Sender {
  readonly #costsMs = new Map<CheckRequest, number>();
  readonly #running = new Set<{ requests: readonly CheckRequest[]; startedMs: number }>();

  constructor(
    readonly deadline: Deadline,
    /** How long a statement may run in the quick lane. */
    readonly quickMs: number,
    /** The checks that have no finding yet. */
    private readonly open: ReadonlyMap<CheckRequest, unknown>,
  ) {}

  /** In as few statements as is safe. Each question gets its own answer or failure. */
  send<Q extends Question>(database: Database, questions: readonly Q[]): [Q, Promise<Answer>][] {
    return batchesOf(questions, database, this.quickMs / 2).flatMap((batch) => {
      const answers = this.#sendTogether(database, batch);
      return batch.map((question, at): [Q, Promise<Answer>] => [
        question,
        answers[at] as Promise<Answer>,
      ]);
    });
  }

  /** Sends one question alone, and tries until the deadline. */
  async ask(database: Database, question: Question): Promise<Answer> {
    const { memo, isQuickOnly } = question;
    const lane = memo.lastMs > this.quickMs && !isQuickOnly ? "long" : firstLane(database);
    const work = (limits: StatementLimits): Promise<Answer[]> =>
      this.#run(database, [question], limits);
    try {
      return (await persist(database, this, work, { lane, mayRunLong: !isQuickOnly }))[0] as Answer;
    } catch (error) {
      // Until it answers again it stays out of batches, which it would fail as a whole.
      const failure = failureOf(database, error);
      if (failure !== "unreachable") memo.lastMs = failure === "timeout" ? Infinity : this.quickMs;
      throw error;
    }
  }

  costOf(request: CheckRequest): number {
    return this.#costsMs.get(request) ?? 0;
  }

  charge(requests: readonly CheckRequest[], costMs: number): void {
    for (const one of requests) this.#costsMs.set(one, this.costOf(one) + costMs / requests.length);
  }

  /** Charges for the statements that are still running, when time is up. */
  abandon(): void {
    for (const { requests, startedMs } of this.#running)
      this.charge(requests, performance.now() - startedMs);
  }

  #sendTogether(database: Database, batch: readonly Question[]): Promise<Answer>[] {
    if (batch.length === 1) return batch.map((question) => this.ask(database, question));
    const answers = attempt(database, firstLane(database), this, (limits) =>
      this.#run(database, batch, limits),
    ).catch((error: unknown) => {
      const failure = failureOf(database, error);
      // Many middling tables can be too slow together; their share makes the next batches smaller.
      const shareMs = failure === "timeout" ? (2 * this.quickMs) / Math.max(batch.length, 6) : 0;
      for (const { memo } of batch) memo.lastMs = Math.max(memo.lastMs, shareMs);
      if (failure === "unreachable" || this.deadline.remainingMs() < 1) throw error;
      return split(batch).flatMap((part) => this.#sendTogether(database, part));
    });
    return batch.map((_, at) => answers.then((all) => all[at] as Answer | Promise<Answer>));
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
      const rows = (await database.query(sql, { ...limits, onConnected })).map(read);
      const elapsedMs = performance.now() - running.startedMs;
      const sharesMs = this.#share(database, batch, elapsedMs);
      const byQuestion = new Map<number, ProbeRow[]>();
      for (const row of rows) append(byQuestion, Number(row.question), row);
      const clockMs = orderOf(rows.find(({ clock }) => clock)?.clock);
      return sharesMs.map((costMs, at) => ({
        rows: byQuestion.get(at) ?? [],
        clockMs,
        elapsedMs,
        costMs,
        syncs,
      }));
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
    const syncs = requests.flatMap(({ sync }) => sync ?? []);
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
