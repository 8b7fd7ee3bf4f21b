import { isDeepStrictEqual } from "node:util";
import { DAY_MS } from "../core/shared.js";
import type { Sql } from "../server/store/shared.js";
import type { Alert } from "./alert.js";
import type { Delivery } from "./delivery/delivery.js";
import type { Outbox } from "./delivery/outbox.js";
import { merge } from "./incidents/merge.js";
import { addressOf, isQuiet, type EntryState, type States } from "./incidents/state.js";
import type { StoreLink } from "./store-link.js";
import { saveCommit, savePass, selectChanges, type Commit } from "./tables/states.js";

/** What follows from some verdicts. */
export interface Decision {
  /** All of them, as they are to be. Those that did not change are the same objects. */
  states: States;
  alerts: Alert[];
  deliveries: Delivery[];
  replaced: Delivery[];
}

/**
 * The monitor's states, in the store and without it. States, incidents and deliveries are written in
 * one transaction, so a crash keeps all or none.
 */
export interface Memory {
  states(): States;
  /** When a monitor of this app last completed a pass. */
  passedAtMs(): number | null;
  notePass(atMs: number): Promise<unknown>;
  hasReadStore(): boolean;
  /** Takes in the stored states, unless that has been done before. Never rejects. */
  readOnce(): Promise<unknown>;
  /** Decides on a copy of the latest states, and gives the new alerts. `decide` may run more than once. */
  update(decide: (states: States) => Decision): Promise<Alert[]>;
}

const MAX_RACES = 10;

function hasSameFacts(a: EntryState, b: EntryState): boolean {
  return isDeepStrictEqual([a.incident, a.unconfirmedSinceMs], [b.incident, b.unconfirmedSinceMs]);
}

export function createMemory(link: StoreLink, outbox: Outbox, now: () => number): Memory {
  let states: States = new Map();
  /** The addresses of states that changed while the store was away. */
  const unsaved = new Set<string>();
  /** Those whose incident ended meanwhile, since a state forgets that when the next one opens. */
  let ended: EntryState[] = [];
  let revision = 0;
  let passedAtMs: number | null = null;
  let isPassSaved = true;
  let hasReadStore = false;
  let updating: Promise<unknown> = Promise.resolve();

  const isLatest = (state: EntryState): boolean =>
    states.get(addressOf(state))?.incident?.sinceMs === state.incident?.sinceMs;

  /** False where no other commit has come. */
  async function catchUp(sql: Sql): Promise<boolean> {
    const changes = await selectChanges(sql, revision);
    if (isPassSaved) passedAtMs = changes.passedAtMs;
    if (changes.revision === revision) return false;
    if (changes.isWhole) states = new Map([...states].filter(([address]) => unsaved.has(address)));
    for (const stored of changes.states) {
      const address = addressOf(stored);
      const own = unsaved.has(address) && states.get(address);
      const merged = own ? merge(stored, own) : stored;
      states.set(address, merged);
      // A commit that was too slow to wait for must not be made again and again.
      if (own && hasSameFacts(merged, stored)) unsaved.delete(address);
    }
    ended = ended.filter((state) => unsaved.has(addressOf(state)) || !isLatest(state));
    revision = changes.revision;
    return true;
  }

  const isEmpty = (commit: Commit): boolean =>
    commit.states.length + commit.deliveries.length === 0;

  /** Undefined if another monitor wrote first. */
  async function save(sql: Sql, decision: Decision): Promise<Commit | undefined> {
    const kept = outbox.list().filter(({ state }) => state === "in-memory");
    const commit: Commit = {
      states: [...decision.states]
        .filter(([address, state]) => unsaved.has(address) || state !== states.get(address))
        .map(([, state]) => state),
      ended,
      deliveries: [...kept, ...decision.deliveries],
      replaced: decision.replaced,
      nowMs: now(),
    };
    try {
      if (!isEmpty(commit)) await saveCommit(sql, revision, commit);
      return commit;
    } catch (error) {
      if (await catchUp(sql)) return undefined;
      throw error;
    }
  }

  function noteSaved(commit: Commit): void {
    if (!isEmpty(commit)) revision++;
    unsaved.clear();
    ended = [];
    for (const delivery of commit.deliveries) {
      if (delivery.state === "in-memory") delivery.state = "stored";
    }
  }

  function noteUnsaved(decision: Decision): void {
    for (const [address, state] of decision.states) {
      if (state === states.get(address)) continue;
      unsaved.add(address);
      if (state.incident?.endedAtMs != null) ended.push(state);
    }
  }

  function adopt(decision: Decision, saved?: Commit): void {
    if (saved) noteSaved(saved);
    else if (link.hasStore) noteUnsaved(decision);
    states = decision.states;
    for (const delivery of decision.replaced) delivery.isReplaced = true;
    outbox.add(decision.deliveries);
    // An incident is remembered for a day, to know a relapse and to give the next one its own id.
    for (const [address, state] of states) {
      const isOld = now() - (state.incident?.endedAtMs ?? -Infinity) > DAY_MS;
      if (isQuiet(state) && isOld && !unsaved.has(address)) states.delete(address);
    }
  }

  async function update(decide: (states: States) => Decision): Promise<Alert[]> {
    let isAbandoned = false;
    const stored = await link.attempt(async (sql) => {
      await catchUp(sql);
      hasReadStore = true;
      for (let races = 0; races < MAX_RACES; races++) {
        await outbox.mirror(sql);
        if (isAbandoned) break;
        const decision = decide(new Map(states));
        const saved = await save(sql, decision);
        if (!saved) continue;
        // A commit that lands after it was given up is read later, as another monitor's would be.
        if (!isAbandoned) adopt(decision, saved);
        return decision;
      }
      return undefined;
    });
    if (stored) return stored.alerts;
    isAbandoned = true;
    const decision = decide(new Map(states));
    adopt(decision);
    return decision.alerts;
  }

  return {
    states: () => states,
    passedAtMs: () => passedAtMs,
    notePass(atMs) {
      [passedAtMs, isPassSaved] = [atMs, false];
      return link.attempt((sql) => savePass(sql, atMs).then(() => (isPassSaved = true)));
    },
    hasReadStore: () => hasReadStore,
    readOnce: async () => hasReadStore || link.attempt(catchUp),
    update(decide) {
      const next = updating.then(() => update(decide));
      updating = next.catch(() => {});
      return next;
    },
  };
}
