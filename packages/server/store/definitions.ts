import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../core/shared.js";
import type { Source } from "../config/source.js";
import { fingerprint } from "../fingerprint.js";
import {
  bringBackToNow,
  isFarAhead,
  saveDefinitions,
  selectDefinitions,
  selectIds,
} from "./definition-rows.js";
import type { StoreParts } from "./parts.js";
import { digestOf, UNLOCATED, type Places } from "./places.js";
import { renewed, type Pass } from "./renewal.js";
import type { Sql } from "./sql.js";
import {
  continuedBy,
  heirOf,
  isOver,
  isRival,
  LAPSE_MS,
  mayPrecede,
  type Definition,
  type Location,
} from "./succession.js";

/** A key that nobody renews. */
export interface OverKey {
  key: string;
  /** Its source's id. */
  source: string;
  /** The key of this instance that it passes to. Null where the source was removed. */
  successor: string | null;
}

/** Under which key each source's rows live. What awaits the store rejects when that fails. */
export interface StoredDefinitions {
  /** Finds the keys of these sources, and writes nothing. */
  find(sources: readonly Source[]): Promise<void>;
  /** Finds them, and tells the store that they are in use. */
  renew(sources: readonly Source[], pass?: Pass): Promise<void>;
  keyOf(id: string): string | undefined;
  /** A source's key, and those that have passed their history on to it. */
  lineOf(id: string): string[];
  /** Keys that are probably this source's own past, whether or not they are over yet. */
  mayInherit(id: string): string[];
  over(): Promise<OverKey[]>;
  /** True about once an hour among all replicas, but never within a day of a jump of the clock. */
  takeTurnToPrune(): boolean;
}

/** A source's definition in the store, as this instance last saw or wrote it. */
interface Held {
  source: Source;
  own: Definition;
  others: Definition[];
  /** What its key was in the store before. */
  stored: Definition | undefined;
  /** A key that was renewed, and was no guess, stays through a reload or its database's restart. */
  keepsKey: boolean;
  isLocated: boolean;
  doneAtMs: Partial<Record<Use, number>>;
}

type Use = "find" | "renew" | "pass";

const RENEW_EVERY_MS = MINUTE_MS;

const RIVALRY =
  'Another running app on this store reads other rows under this id. They are kept apart; to make that certain, give each app its own name, such as name: "shop". In a deploy that changes the source, this passes by itself.';

export function createDefinitions(
  sql: Sql,
  places: Places,
  { settings, registry, report }: StoreParts,
): StoredDefinitions {
  const { now } = settings;
  const isOneShot = settings.storeUse === "one-shot";
  const name = settings.name ?? "";
  const held = new Map<string, Held>();
  const toldOfRival = new Set<string>();
  let resumedAtMs = -Infinity;
  let isPruningDue = false;

  function isDue(source: Source, use: Use, nowMs: number): boolean {
    const last = held.get(source.id);
    const ageMs = Math.abs(nowMs - (last?.doneAtMs[use] ?? Infinity));
    return last?.source !== source || ageMs >= RENEW_EVERY_MS;
  }

  function choose(
    source: Source,
    { place, site, startedAtMs }: Location,
    all: readonly Definition[],
    pass: Pass | undefined,
  ): Held {
    const nowMs = now();
    const last = held.get(source.id);
    const heldKey = last?.keepsKey ? last.own.key : undefined;
    const meaning = { name, digest: digestOf(source), place, site };
    const kind = isOneShot ? "one-shot" : "app";
    // The same in every replica, so those that start together agree.
    const newKey = fingerprint(name ? [name, source.id] : [kind, source.id, meaning.digest, place]);
    const continued = isOneShot
      ? undefined
      : continuedBy({ ...meaning, startedAtMs }, all, { heldKey, nowMs });
    const key = continued?.key ?? heldKey ?? newKey;
    const stored = all.find((one) => one.key === key);
    const retentionMs = isOneShot ? null : Math.ceil(settings.retentionMs);
    const renewal = { ...meaning, key, source: source.id, kind, retentionMs } as const;
    return {
      source,
      own: renewed(stored, renewal, pass, nowMs),
      others: all.filter((one) => one !== stored),
      stored,
      keepsKey: key === heldKey,
      isLocated: place !== null,
      doneAtMs: last?.source === source && last.own.key === key ? last.doneAtMs : {},
    };
  }

  /** An app with a name has one key for an id, wherever that is read. */
  async function chooseAll(sources: readonly Source[], pass?: Pass): Promise<Held[]> {
    const found = name ? [] : await Promise.all(sources.map((source) => places.locate(source)));
    const stored = await selectDefinitions(
      sql,
      sources.map(({ id }) => id),
    );
    return sources.map((source, at) =>
      choose(source, found[at] ?? UNLOCATED, stored.get(source.id) ?? [], pass),
    );
  }

  function hold(one: Held, uses: readonly Use[]): void {
    for (const use of uses) one.doneAtMs[use] = one.own.renewedAtMs;
    one.keepsKey ||= one.isLocated && uses.includes("renew");
    held.set(one.source.id, one);
  }

  function noteRenewal({ source, own, others, stored }: Held): void {
    const nowMs = own.renewedAtMs;
    const hourOf = (atMs: number): number => Math.floor(atMs / HOUR_MS);
    const isFirstThisHour = stored && hourOf(stored.renewedAtMs) !== hourOf(nowMs);
    if (isFirstThisHour && nowMs - own.sinceMs >= DAY_MS) isPruningDue = true;
    if (own.resumedAtMs !== null && Math.abs(nowMs - own.resumedAtMs) < LAPSE_MS) {
      resumedAtMs = own.resumedAtMs;
    }
    if (toldOfRival.has(source.id) || !others.some((other) => isRival(other, own, nowMs))) return;
    toldOfRival.add(source.id);
    report(RIVALRY, { source: source.id, reason: null });
  }

  async function renew(sources: readonly Source[], pass?: Pass): Promise<void> {
    const due = sources.filter((source) => isDue(source, pass ? "pass" : "renew", now()));
    if (due.length === 0) return;
    let chosen = await chooseAll(due, pass);
    const takeovers = chosen.filter(({ stored }) => stored?.kind === "version-1");
    const isAhead = chosen.some(({ stored, others }) =>
      [stored ?? [], others].flat().some((one) => isFarAhead(one, now())),
    );
    if (takeovers.length > 0 || isAhead) {
      if (isAhead) await bringBackToNow(sql, now());
      const taken = takeovers.map(({ own }) => ({ ...own, passes: 0 }));
      await saveDefinitions(sql, taken, { hasRhythm: false, isTakeover: true });
      chosen = await chooseAll(due, pass);
    }
    const definitions = chosen.map(({ own }) => own);
    await saveDefinitions(sql, definitions, { hasRhythm: pass !== undefined, isTakeover: false });
    for (const one of chosen) {
      hold(one, pass ? ["find", "renew", "pass"] : ["find", "renew"]);
      if (!isOneShot) noteRenewal(one);
    }
  }

  async function over(): Promise<OverKey[]> {
    const nowMs = now();
    // What silenced this app, an outage or a jump of its clock, makes all others look over too.
    if (Math.abs(nowMs - resumedAtMs) < LAPSE_MS) return [];
    const stored = await selectDefinitions(sql, await selectIds(sql, name, nowMs));
    return [...stored].flatMap(([id, all]) => {
      const ownKey = registry.sources.has(id) ? held.get(id)?.own.key : undefined;
      return all.flatMap((one): OverKey[] => {
        if (one.key === ownKey || one.kind === "one-shot" || !isOver(one, nowMs)) return [];
        const heir = heirOf(one, all, nowMs);
        if (heir.key === ownKey) return [{ key: one.key, source: id, successor: ownKey }];
        const isOurs = heir.name === name || heir.kind === "version-1";
        return isOurs && isOver(heir, nowMs) ? [{ key: one.key, source: id, successor: null }] : [];
      });
    });
  }

  return {
    renew,
    over,
    keyOf: (id) => held.get(id)?.own.key,

    async find(sources) {
      const before = sources.filter((source) => isDue(source, "find", now()));
      if (before.length === 0) return;
      // A renewal that ended meanwhile knows better.
      for (const one of await chooseAll(before)) {
        if (isDue(one.source, "find", now())) hold(one, ["find"]);
      }
    },

    lineOf(id) {
      const { own, others = [] } = held.get(id) ?? {};
      if (!own) return [];
      const all = [own, ...others];
      return all.filter((one) => heirOf(one, all, own.renewedAtMs) === own).map(({ key }) => key);
    },

    mayInherit(id) {
      const { own, others = [] } = held.get(id) ?? {};
      if (!own) return [];
      // Also once it is over, since its incident is moved only by the pass that finds that out.
      const isPast = (one: Definition): boolean => {
        const heir = heirOf(one, [own, ...others], now());
        return heir === own || mayPrecede(heir, own);
      };
      return others.filter(isPast).map(({ key }) => key);
    },

    takeTurnToPrune() {
      const wasDue = isPruningDue;
      isPruningDue = false;
      return wasDue;
    },
  };
}
