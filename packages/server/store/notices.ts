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

export interface HeldNotice {
  /** The same object for as long as it is unchanged. */
  notice: Notice;
  /** Only from its `from` on. */
  isMuting: boolean;
}

/** What owners have told their readers. It is read from memory, which follows the store. */
export interface Notices {
  /** A tenant's own notice comes before one for all tenants. Either may mute. */
  of(entry: Pick<Entry, "source" | "tenant">, nowMs: number): HeldNotice | undefined;
  isMuted(entry: Pick<Entry, "source" | "tenant">, nowMs: number): boolean;
  /** For operators. `tenant` is null for a shared source, and for all tenants. */
  list(nowMs: number): (HeldNotice & { source: string; tenant: string | null })[];
  /** Undefined where the notices in memory are recent. Never rejects. */
  refresh(nowMs: number): Promise<void> | undefined;
  /** Reads them now, and rejects if the store fails. */
  reload(): Promise<void>;
  set(source: Source, change: NoticeChange): Promise<void>;
  /** Whether one of them ends with its incident. */
  awaitsRecovery(): boolean;
  /** Ends those whose incident is over, and rejects if the store fails. */
  endRecovered(): Promise<void>;
}

const REFRESH_EVERY_MS = 15_000;

const holds = ({ untilMs }: NoticeRow, nowMs: number): boolean => nowMs < (untilMs ?? Infinity);

function isMuting({ isMuting, notice }: NoticeRow, nowMs: number): boolean {
  return isMuting && (notice.from === null || Date.parse(notice.from) <= nowMs);
}

export function createNotices({ sql, guard, settings, registry }: StoreParts): Notices {
  const { now } = settings;
  // It may be the first to connect, and a page waits for it beside its checks, not before them.
  const patienceMs = 3 * guard.patienceMs;
  /** By source id and tenant. */
  let held = new Map<string, Map<string, NoticeRow>>();
  let heldMark: string | undefined = "";
  let awaitsRecovery = false;
  let refreshing: { done: Promise<unknown>; endsAtMs: number } | undefined;
  let refreshedAtMs = -Infinity;
  const reads = { begun: 0, taken: 0 };

  function hold(row: NoticeRow): void {
    const byTenant = held.get(row.source) ?? new Map<string, NoticeRow>();
    held.set(row.source, byTenant.set(row.tenant, row));
    awaitsRecovery ||= row.endsWithIncident && holds(row, now()) && settings.storeUse === "app";
  }

  async function read(): Promise<void> {
    const turn = ++reads.begun;
    const mark = await selectNoticeMark(sql);
    const rows = mark === heldMark ? undefined : await selectNotices(sql);
    // A slow read must not bring back what `set` has replaced since.
    if (turn < reads.taken) return;
    reads.taken = turn;
    if (!rows) return;
    const before = held;
    [held, heldMark, awaitsRecovery] = [new Map(), mark, false];
    for (const row of rows) {
      const known = before.get(row.source)?.get(row.tenant);
      hold(known?.stamp === row.stamp ? known : row);
    }
  }

  async function endRecovered(): Promise<void> {
    if (awaitsRecovery && (await deleteRecovered(sql))) await read();
  }

  async function reload(): Promise<void> {
    refreshedAtMs = now();
    await read();
    await endRecovered();
  }

  const of: Notices["of"] = ({ source, tenant }, nowMs) => {
    const byTenant = held.get(source.id);
    if (!byTenant) return undefined;
    const rows = [tenant ?? NO_TENANT, NO_TENANT]
      .flatMap((audience) => byTenant.get(audience) ?? [])
      .filter((row) => holds(row, nowMs));
    const [first] = rows;
    return first && { notice: first.notice, isMuting: rows.some((row) => isMuting(row, nowMs)) };
  };

  return {
    of,
    reload,
    endRecovered,
    awaitsRecovery: () => awaitsRecovery,
    isMuted: (entry, nowMs) => of(entry, nowMs)?.isMuting ?? false,

    list: (nowMs) =>
      [...held.values()]
        .flatMap((byTenant) => [...byTenant.values()])
        .filter((row) => holds(row, nowMs) && registry.sources.has(row.source))
        .map((row) => ({
          source: row.source,
          tenant: row.tenant === NO_TENANT ? null : row.tenant,
          notice: row.notice,
          isMuting: isMuting(row, nowMs),
        })),

    refresh(nowMs) {
      if (Math.abs(nowMs - refreshedAtMs) >= REFRESH_EVERY_MS && !guard.isAvoided()) {
        const done = guard.briefly(reload, patienceMs).then(() => {
          if (refreshing?.done === done) refreshing = undefined;
        });
        refreshing = { done, endsAtMs: performance.now() + patienceMs };
      }
      // Each caller has a timer of its own, since the read may die with the request that began it.
      const leftMs = refreshing ? refreshing.endsAtMs - performance.now() : 0;
      return refreshing && leftMs > 0
        ? waitFor(join(refreshing.done), leftMs).then(() => {})
        : undefined;
    },

    async set(source, change) {
      const audience = { source: source.id, tenant: change.tenant ?? NO_TENANT };
      await saveNotice(sql, audience, change, now());
      // What is held no longer fits any mark, not even the one from before if another instance undoes this.
      heldMark = undefined;
      // A read that is under way may have missed it, and only a later one can overrule that.
      if (reads.taken < reads.begun) return read();
      // Reading them all after each would make a notice for every tenant take their number squared.
      const [row] = await selectNotices(sql, audience);
      if (row) hold(row);
      else held.get(source.id)?.delete(audience.tenant);
    },
  };
}
