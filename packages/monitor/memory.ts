import { isDeepStrictEqual } from "node:util";
import { DAY_MS } from "../core/shared.js";
import type { AlertCommit, IncidentRow, Store } from "../server/store/shared.js";
import type { Alert } from "./alert.js";
import { contentOf, type Delivery } from "./delivery/delivery.js";
import type { Outbox } from "./delivery/outbox.js";
import { merge } from "./incidents/inherit.js";
import { isLocal } from "./incidents/keys.js";
import { addressOf, isQuiet, rowOf, type EntryState, type States } from "./incidents/state.js";
import { parseState } from "./incidents/version-1.js";
import type { StoreLink } from "./store-link.js";

/** What follows from some verdicts. */
export interface Decision {
  /** All of them, as they are to be. Those that did not change are the same objects. */
  states: States;
  /** From an old key to the one that its states have passed to. */
  moves: ReadonlyMap<string, string>;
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
  hasReadStore(): boolean;
  /** Takes in the stored states, unless that has been done before. Never rejects. */
  readOnce(): Promise<unknown>;
  /** Decides on a copy of the latest states, and gives the new alerts. `decide` may run more than once. */
  update(decide: (states: States) => Decision): Promise<Alert[]>;
}

/** What the store has taken. */
interface Receipt {
  revision: number;
  deliveries: Delivery[];
}

const MAX_RACES = 10;

function hasSameFacts(a: EntryState, b: EntryState): boolean {
  return isDeepStrictEqual([a.incident, a.doubtSinceMs], [b.incident, b.doubtSinceMs]);
}

export function createMemory(link: StoreLink, outbox: Outbox, now: () => number): Memory {
  let states: States = new Map();
  /** The addresses of states that changed while the store was away. */
  const unsaved = new Set<string>();
  /** Incidents that ended meanwhile, which a state forgets when the next one opens. */
  let unsavedRows: IncidentRow[] = [];
  let revision = 0;
  let hasReadStore = false;
  let updating: Promise<unknown> = Promise.resolve();

  const isLatest = (row: IncidentRow): boolean =>
    states.get(addressOf(row))?.incident?.sinceMs === row.sinceMs;

  /** False where no other commit has come. */
  async function catchUp({ alerts }: Store): Promise<boolean> {
    const changes = await alerts.changesSince(revision);
    if (!changes) return false;
    if (changes.isWhole) states = new Map([...states].filter(([address]) => unsaved.has(address)));
    for (const stored of changes.rows.map(parseState)) {
      const address = addressOf(stored);
      const own = unsaved.has(address) && states.get(address);
      const merged = own ? merge(stored, own) : stored;
      states.set(address, merged);
      // A commit that was too slow to wait for must not be made again and again.
      if (own && hasSameFacts(merged, stored)) unsaved.delete(address);
    }
    unsavedRows = unsavedRows.filter((row) => unsaved.has(addressOf(row)) || !isLatest(row));
    revision = changes.revision;
    return true;
  }

  function commitOf(decision: Decision, deliveries: readonly Delivery[]): AlertCommit {
    const changed = [...decision.states]
      .filter(([address, state]) => unsaved.has(address) || state !== states.get(address))
      .flatMap(([, state]) => (isLocal(state.key) ? [] : [state]));
    const keyOf = (key: string): string => decision.moves.get(key) ?? key;
    return {
      states: changed.map((state) => {
        const { key, tenant } = state;
        return { key, tenant, isQuiet: isQuiet(state), state: JSON.stringify(state) };
      }),
      moves: [...decision.moves].filter(([from]) => !isLocal(from)),
      incidents: [
        ...unsavedRows.map((row) => ({ ...row, key: keyOf(row.key) })),
        ...changed.flatMap((state) => (state.incident ? [rowOf(state, state.incident)] : [])),
      ],
      deliveries: deliveries.map((delivery) => {
        const sourceKeys = delivery.sourceKeys.map(keyOf);
        return { ...delivery, content: contentOf({ ...delivery, sourceKeys }) };
      }),
      replacedIds: decision.replaced.map(({ id }) => id),
      nowMs: now(),
    };
  }

  /** Undefined if another monitor wrote first. */
  async function save(store: Store, decision: Decision): Promise<Receipt | undefined> {
    const kept = outbox.list().filter(({ state }) => state === "in-memory");
    const deliveries = [...kept, ...decision.deliveries];
    const commit = commitOf(decision, deliveries);
    if (commit.states.length + deliveries.length === 0) return { revision, deliveries };
    try {
      await store.alerts.commit(revision, commit);
      return { revision: revision + 1, deliveries };
    } catch (error) {
      if (await catchUp(store)) return undefined;
      throw error;
    }
  }

  function noteSaved(receipt: Receipt): void {
    revision = receipt.revision;
    unsaved.clear();
    unsavedRows = [];
    for (const delivery of receipt.deliveries) {
      if (delivery.state === "in-memory") delivery.state = "stored";
    }
  }

  function noteUnsaved({ states: next, moves }: Decision): void {
    unsavedRows = unsavedRows.map((row) => ({ ...row, key: moves.get(row.key) ?? row.key }));
    for (const [address, state] of next) {
      if (state === states.get(address)) continue;
      unsaved.add(address);
      if (state.incident?.endedAtMs != null) unsavedRows.push(rowOf(state, state.incident));
    }
  }

  /** An incident is remembered for a day, to know a relapse and to give the next one its own id. */
  function forgetQuiet(): void {
    for (const [address, state] of states) {
      const isOld = now() - (state.incident?.endedAtMs ?? -Infinity) > DAY_MS;
      if (isQuiet(state) && isOld && !unsaved.has(address)) states.delete(address);
    }
  }

  function adopt(decision: Decision, receipt?: Receipt): void {
    if (receipt) noteSaved(receipt);
    else if (link.hasStore) noteUnsaved(decision);
    states = decision.states;
    for (const delivery of decision.replaced) delivery.isReplaced = true;
    for (const delivery of outbox.list()) {
      delivery.sourceKeys = delivery.sourceKeys.map((key) => decision.moves.get(key) ?? key);
    }
    outbox.add(decision.deliveries);
    forgetQuiet();
  }

  async function update(decide: (states: States) => Decision): Promise<Alert[]> {
    let isAbandoned = false;
    const stored = await link.attempt(async (store) => {
      await catchUp(store);
      hasReadStore = true;
      for (let races = 0; races < MAX_RACES; races++) {
        await outbox.mirror(store);
        if (isAbandoned) break;
        const decision = decide(new Map(states));
        const receipt = await save(store, decision);
        if (!receipt) continue;
        // A commit that lands after it was given up is read later, as another monitor's would be.
        if (!isAbandoned) adopt(decision, receipt);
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
    hasReadStore: () => hasReadStore,
    readOnce: async () => hasReadStore || link.attempt(catchUp),
    update(decide) {
      const next = updating.then(() => update(decide));
      updating = next.catch(() => {});
      return next;
    },
  };
}
