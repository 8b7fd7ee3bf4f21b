import { append, type Notice } from "../../core/shared.js";
import type { NoticeChange } from "../config/notice.js";
import type { Source } from "../config/source.js";
import type { Entry } from "../registry/entry.js";
import { join, waitFor } from "../timers.js";
import {
  deleteRecovered,
  saveNotice,
  selectNotice,
  selectNoticeMark,
  selectNotices,
  type NoticeRow,
  type NoticesOf,
} from "./notice-rows.js";
import type { SharingParts } from "./sharing.js";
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
  /** Also by a notice from before an edit or a move, which has yet to pass to its source. */
  isMuted(entry: Pick<Entry, "source" | "tenant">, nowMs: number): boolean;
  /** For operators. `tenant` is null for a shared source, and for all tenants. */
  list(nowMs: number): (HeldNotice & { source: string; tenant: string | null })[];
  /** Undefined where the notices in memory are recent. Never rejects. */
  refresh(nowMs: number): Promise<void> | undefined;
  /** Reads them now, and rejects if the store fails. */
  reload(): Promise<void>;
  set(source: Source, change: NoticeChange): Promise<void>;
  /** Ends those whose incident is over. Makes no statement where none waits for that. */
  endRecovered(): Promise<void>;
}

const REFRESH_EVERY_MS = 15_000;

const holds = ({ untilMs }: NoticeRow, nowMs: number): boolean => nowMs < (untilMs ?? Infinity);

function isMuting({ isMuting, notice }: NoticeRow, nowMs: number): boolean {
  return isMuting && (notice.from === null || Date.parse(notice.from) <= nowMs);
}

export function createNotices(parts: SharingParts): Notices {
  const { sql, guard, definitions, settings, registry } = parts;
  const { now } = settings;
  // It may be the first to connect, and a page waits for it beside its checks, not before them.
  const patienceMs = 3 * guard.patienceMs;
  /** Those of every app on the store. */
  let stored: { mark: string | null; rows: NoticeRow[] } = { mark: null, rows: [] };
  /** This app's, by source id and tenant. */
  let own = new Map<string, Map<string, NoticeRow>>();
  /** Those under keys that are probably this app's own past, by source id. */
  let former = new Map<string, NoticeRow[]>();
  let awaitingRecovery = new Set<string>();
  let refreshing: { done: Promise<unknown>; endsAtMs: number } | undefined;
  let refreshedAtMs = -Infinity;
  const reads = { begun: 0, taken: 0 };

  function noticesOf(id: string): NoticesOf {
    const key = definitions.keyOf(id);
    if (key === undefined) throw new Error(`the key of ${id} was not looked up`);
    return { id, key, line: definitions.lineOf(id) };
  }

  function hold(row: NoticeRow): void {
    const byTenant = own.get(row.source) ?? new Map<string, NoticeRow>();
    own.set(row.source, byTenant.set(row.tenant, row));
    if (row.endsWithIncident && holds(row, now())) awaitingRecovery.add(row.source);
  }

  function take(rows: readonly NoticeRow[], ids: readonly string[]): void {
    const idsByKey = new Map(ids.flatMap((id) => noticesOf(id).line.map((key) => [key, id])));
    const before = own;
    const formerKeys = new Set(ids.flatMap((id) => definitions.mayInherit(id)));
    own = new Map();
    former = new Map();
    awaitingRecovery = new Set();
    for (const row of rows.toSorted((a, b) => a.setAtMs - b.setAtMs)) {
      if (formerKeys.has(row.key) && row.isMuting) append(former, row.source, row);
      if (!idsByKey.has(row.key)) continue;
      const known = before.get(row.source)?.get(row.tenant);
      hold(known?.stamp === row.stamp ? known : row);
    }
  }

  async function read(): Promise<void> {
    const turn = ++reads.begun;
    const mark = await selectNoticeMark(sql);
    let { rows } = stored;
    if (mark !== stored.mark) rows = mark === null ? [] : await selectNotices(sql);
    const ids = new Set(rows.map(({ source }) => source));
    const sources = [...ids].flatMap((id) => registry.sources.get(id) ?? []);
    await definitions.find(sources);
    // A slow read must not bring back what `set` has replaced since.
    if (turn < reads.taken) return;
    reads.taken = turn;
    stored = { mark, rows };
    take(
      rows,
      sources.map(({ id }) => id),
    );
  }

  async function endRecovered(): Promise<void> {
    if (settings.storeUse !== "app") return;
    let ended = 0;
    for (const id of awaitingRecovery) ended += await deleteRecovered(sql, noticesOf(id));
    if (ended > 0) await read();
  }

  async function reload(): Promise<void> {
    refreshedAtMs = now();
    await read();
    await endRecovered();
  }

  const of: Notices["of"] = ({ source, tenant }, nowMs) => {
    const byTenant = own.get(source.id);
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

    isMuted(entry, nowMs) {
      const mutes = (row: NoticeRow): boolean =>
        [entry.tenant, NO_TENANT].includes(row.tenant) && holds(row, nowMs) && isMuting(row, nowMs);
      return Boolean(of(entry, nowMs)?.isMuting || former.get(entry.source.id)?.some(mutes));
    },

    list: (nowMs) =>
      [...own.values()]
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
      await definitions.renew([source]);
      const whose = noticesOf(source.id);
      await saveNotice(sql, whose, change, now());
      // A read that is under way may have missed it, and only a later one can overrule that.
      if (reads.taken < reads.begun) return read();
      // Reading them all after each would make a notice for every tenant take their number squared.
      const audience = change.tenant ?? NO_TENANT;
      const row = await selectNotice(sql, whose, audience);
      if (row) hold(row);
      else own.get(source.id)?.delete(audience);
    },
  };
}
