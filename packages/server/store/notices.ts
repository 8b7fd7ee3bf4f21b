import type { Notice } from "../../core/shared.js";
import type { NoticeChange } from "../config/notice.js";
import type { Source } from "../config/source.js";
import type { Entry } from "../registry/entry.js";
import { join, waitFor } from "../timers.js";
import {
  deleteRecovered,
  saveNotice,
  selectNoticeMark,
  selectNotices,
  type NoticeRow,
} from "./notice-rows.js";
import type { StoreParts } from "./parts.js";
import { NO_TENANT } from "./sql.js";

interface HeldNotice {
  /** The same object for as long as it is unchanged. */
  notice: Notice;
  /** Only from its `from` on. */
  isMuting: boolean;
}

const REFRESH_EVERY_MS = 15_000;

const holds = ({ untilMs }: NoticeRow, nowMs: number): boolean => nowMs < (untilMs ?? Infinity);

function isMuting({ isMuting, notice }: NoticeRow, nowMs: number): boolean {
  return isMuting && (notice.from === null || Date.parse(notice.from) <= nowMs);
}

/** What owners have told their readers. It is read from memory, which follows the store. */
export class Notices {
  /** By source id and tenant. */
  #held = new Map<string, Map<string, NoticeRow>>();
  #heldMark: string | undefined = "";
  #refreshing: { done: Promise<unknown>; endsAtMs: number } | undefined;
  #refreshedAtMs = -Infinity;
  readonly #reads = { begun: 0, taken: 0 };

  constructor(private readonly parts: StoreParts) {}

  /** A tenant's own notice comes before one for all tenants. Either may mute. */
  of({ source, tenant }: Pick<Entry, "source" | "tenant">, nowMs: number): HeldNotice | undefined {
    const byTenant = this.#held.get(source.id);
    if (!byTenant) return undefined;
    const rows = [tenant ?? NO_TENANT, NO_TENANT]
      .flatMap((audience) => byTenant.get(audience) ?? [])
      .filter((row) => holds(row, nowMs));
    const [first] = rows;
    return first && { notice: first.notice, isMuting: rows.some((row) => isMuting(row, nowMs)) };
  }

  isMuted(entry: Pick<Entry, "source" | "tenant">, nowMs: number): boolean {
    return this.of(entry, nowMs)?.isMuting ?? false;
  }

  /** For operators. `tenant` is null for a shared source, and for all tenants. */
  list(nowMs: number): (HeldNotice & { source: string; tenant: string | null })[] {
    return this.#current(nowMs)
      .filter((row) => this.parts.registry.sources.has(row.source))
      .map((row) => ({
        source: row.source,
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

  async set(source: Source, change: NoticeChange): Promise<void> {
    const { sql, registry } = this.parts;
    const audience = { source: source.id, tenant: change.tenant ?? NO_TENANT };
    await saveNotice(sql, audience, change, registry.now());
    // What is held no longer fits any mark, not even the one from before if another instance undoes this.
    this.#heldMark = undefined;
    // A read that is under way may have missed it, and only a later one can overrule that.
    if (this.#reads.taken < this.#reads.begun) return this.#read();
    // Reading them all after each would make a notice for every tenant take their number squared.
    const [row] = await selectNotices(sql, audience);
    if (row) this.#hold(row);
    else this.#held.get(source.id)?.delete(audience.tenant);
  }

  /** Whether one of them ends with its incident. */
  awaitsRecovery(): boolean {
    const { storeUse, now } = this.parts.settings;
    return storeUse === "app" && this.#current(now()).some((row) => row.endsWithIncident);
  }

  /** Ends those whose incident is over, and rejects if the store fails. */
  async endRecovered(): Promise<void> {
    if (this.awaitsRecovery() && (await deleteRecovered(this.parts.sql))) await this.#read();
  }

  #current(nowMs: number): NoticeRow[] {
    const rows = [...this.#held.values()].flatMap((byTenant) => [...byTenant.values()]);
    return rows.filter((row) => holds(row, nowMs));
  }

  #hold(row: NoticeRow): void {
    const byTenant = this.#held.get(row.source) ?? new Map<string, NoticeRow>();
    this.#held.set(row.source, byTenant.set(row.tenant, row));
  }

  async #read(): Promise<void> {
    const turn = ++this.#reads.begun;
    const mark = await selectNoticeMark(this.parts.sql);
    const rows = mark === this.#heldMark ? undefined : await selectNotices(this.parts.sql);
    // A slow read must not bring back what `set` has replaced since.
    if (turn < this.#reads.taken) return;
    this.#reads.taken = turn;
    if (!rows) return;
    const before = this.#held;
    [this.#held, this.#heldMark] = [new Map(), mark];
    for (const row of rows) {
      const known = before.get(row.source)?.get(row.tenant);
      this.#hold(known?.stamp === row.stamp ? known : row);
    }
  }
}
