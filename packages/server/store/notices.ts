import { DAY_MS, type Notice } from "../../core/shared.js";
import type { NoticeChange } from "../config/notice.js";
import type { Source } from "../config/source.js";
import type { Entry } from "../registry/entry.js";
import { join, waitFor } from "../timers.js";
import type { StoreParts } from "./parts.js";
import { idOf, NO_TENANT, toFlag, toJson, toNumber, type RowOf } from "./sql.js";

const NOTICE = {
  sourceId: String,
  tenant: String,
  /** Random, and new for each notice that is set. */
  stamp: Number,
  untilMs: toNumber,
  isMuting: toFlag,
  endsWithIncident: toFlag,
  notice: toJson<Notice>,
};
type NoticeRow = RowOf<typeof NOTICE>;

interface HeldNotice {
  /** The same object for as long as it is unchanged. */
  notice: Notice;
  /** Only from its `from` on. */
  isMuting: boolean;
}

const TABLE = "freshness_notices";
const REFRESH_EVERY_MS = 15_000;

/** Whether the notice's tenant has such a row, or for a notice to all tenants, any of them. */
function exists(table: string, condition: string): string {
  const some = `SELECT 1 FROM ${table} AS other
    WHERE other.app = ${TABLE}.app AND other.source_id = ${TABLE}.source_id AND ${condition}`;
  return `CASE WHEN ${TABLE}.tenant = '${NO_TENANT}' THEN EXISTS (${some})
    ELSE EXISTS (${some} AND other.tenant = ${TABLE}.tenant) END`;
}

/** An open incident, or a last reading that is not fresh. Tenants that nobody checks do not count. */
const IS_IN_TROUBLE = `(${exists("freshness_incidents", "ended_at_ms IS NULL")}
  OR ${exists("freshness_readings", `is_fresh = 0 AND other.until_ms > set_at_ms - ${DAY_MS}`)})`;

const holds = ({ untilMs }: NoticeRow, nowMs: number): boolean => nowMs < (untilMs ?? Infinity);

function isMuting({ isMuting, notice }: NoticeRow, nowMs: number): boolean {
  return isMuting && (notice.from === null || Date.parse(notice.from) <= nowMs);
}

/** What owners have told their readers. It is read from memory, which follows the store. */
export class Notices {
  /** By `idOf`. */
  #held = new Map<string, NoticeRow>();
  /** The sum of the stamps, which changes whenever a notice is set or ended, and is cheap to read. */
  #heldMark: string | undefined = "";
  #refreshing: { done: Promise<unknown>; endsAtMs: number } | undefined;
  #refreshedAtMs = -Infinity;
  readonly #reads = { begun: 0, taken: 0 };

  constructor(private readonly parts: StoreParts) {}

  /** A tenant's own notice comes before one for all tenants. Either may mute. */
  of({ source, tenant }: Pick<Entry, "source" | "tenant">, nowMs: number): HeldNotice | undefined {
    if (this.#held.size === 0) return undefined;
    const found = [this.#held.get(idOf(source.id, tenant)), this.#held.get(idOf(source.id, null))];
    const rows = found.filter((row): row is NoticeRow => row !== undefined && holds(row, nowMs));
    const [first] = rows;
    return first && { notice: first.notice, isMuting: rows.some((row) => isMuting(row, nowMs)) };
  }

  isMuted(entry: Pick<Entry, "source" | "tenant">, nowMs: number): boolean {
    return this.of(entry, nowMs)?.isMuting ?? false;
  }

  /** For operators. `tenant` is null for a shared source, and for all tenants. */
  list(nowMs: number): (HeldNotice & { source: string; tenant: string | null })[] {
    return [...this.#held.values()]
      .filter((row) => holds(row, nowMs) && this.parts.registry.sources.has(row.sourceId))
      .map((row) => ({
        source: row.sourceId,
        tenant: row.tenant === NO_TENANT ? null : row.tenant,
        notice: row.notice,
        isMuting: isMuting(row, nowMs),
      }));
  }

  /** Undefined where the notices in memory are recent. Never rejects. */
  refresh(nowMs: number): Promise<unknown> | undefined {
    const { guard } = this.parts;
    if (Math.abs(nowMs - this.#refreshedAtMs) >= REFRESH_EVERY_MS && !guard.isAvoided()) {
      // It may be the first to connect, and a page waits for it beside its checks, not before them.
      const patienceMs = 3 * guard.patienceMs;
      const done = guard.briefly(() => this.reload(), patienceMs);
      this.#refreshing = { done, endsAtMs: performance.now() + patienceMs };
      void done.then(() => {
        if (this.#refreshing?.done === done) this.#refreshing = undefined;
      });
    }
    if (!this.#refreshing) return undefined;
    // Each caller has a timer of its own, since the read may die with the request that began it.
    const leftMs = this.#refreshing.endsAtMs - performance.now();
    return leftMs > 0 ? waitFor(join(this.#refreshing.done), leftMs) : undefined;
  }

  /** Reads them now, and rejects if the store fails. */
  async reload(): Promise<void> {
    this.#refreshedAtMs = this.parts.registry.now();
    await this.#read();
    await this.endRecovered();
  }

  async set({ id }: Source, { tenant, notice, isMuting }: NoticeChange): Promise<void> {
    const { sql, registry } = this.parts;
    const key = [id, tenant ?? NO_TENANT];
    const isIt = `(app, source_id, tenant) = ${sql.row(key)}`;
    const statements = [`DELETE FROM ${TABLE} WHERE ${isIt}`];
    if (notice) {
      const stamp = 1 + Math.floor(Math.random() * 2 ** 31);
      const untilMs = notice.until === null ? null : Date.parse(notice.until);
      const row = [...key, stamp, registry.now(), untilMs, +isMuting, 0, JSON.stringify(notice)];
      // Of two that are set at the same moment, one stands.
      statements.push(`INSERT INTO ${TABLE} VALUES ${sql.row(row)} ON CONFLICT DO NOTHING`);
    }
    // Planned maintenance keeps its times, whatever else is wrong when it is announced.
    if (notice?.from === null)
      statements.push(
        `UPDATE ${TABLE} SET ends_with_incident = 1 WHERE ${isIt} AND ${IS_IN_TROUBLE}`,
      );
    await sql.transact(statements);
    // What is held no longer fits any mark, not even the one from before if another instance undoes this.
    this.#heldMark = undefined;
    // A read that is under way may have missed it, and only a later one can overrule that.
    if (this.#reads.taken < this.#reads.begun) return this.#read();
    // Reading them all after each would make a notice for every tenant take their number squared.
    const [row] = await sql.select(NOTICE, `${TABLE} WHERE ${isIt}`);
    if (row) this.#hold(row);
    else this.#held.delete(idOf(id, tenant));
  }

  /** Whether one of them ends with its incident. */
  awaitsRecovery(): boolean {
    const { storeUse, now } = this.parts.settings;
    const awaits = (row: NoticeRow): boolean => row.endsWithIncident && holds(row, now());
    return storeUse === "app" && [...this.#held.values()].some(awaits);
  }

  /** Ends those that were set during trouble which is over, and rejects if the store fails. */
  async endRecovered(): Promise<void> {
    if (!this.awaitsRecovery()) return;
    const { sql } = this.parts;
    const ended = await sql.query(
      `DELETE FROM ${TABLE} WHERE ${sql.ofApp} AND ends_with_incident = 1
        AND ${exists("freshness_readings", "is_fresh = 1")} AND NOT ${IS_IN_TROUBLE} RETURNING 1`,
    );
    if (ended.length > 0) await this.#read();
  }

  /** Where the notice is unchanged, the object from `before` stays. */
  #hold(row: NoticeRow, before = this.#held): void {
    const id = idOf(row.sourceId, row.tenant);
    const known = before.get(id);
    Object.freeze(row.notice);
    this.#held.set(id, known?.stamp === row.stamp ? known : row);
  }

  async #read(): Promise<void> {
    const { sql } = this.parts;
    const turn = ++this.#reads.begun;
    const own = `${TABLE} WHERE ${sql.ofApp}`;
    const [[sum] = []] = await sql.query(`SELECT sum(stamp) FROM ${own}`);
    const mark = String(sum ?? "");
    const isChanged = mark !== this.#heldMark;
    const rows = isChanged && (await sql.select(NOTICE, `${own} ORDER BY set_at_ms`));
    // A slow read must not bring back what `set` has replaced since.
    if (turn < this.#reads.taken) return;
    this.#reads.taken = turn;
    if (!rows) return;
    const before = this.#held;
    [this.#held, this.#heldMark] = [new Map(), mark];
    for (const row of rows) this.#hold(row, before);
  }
}
