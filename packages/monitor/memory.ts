import { isDeepStrictEqual } from "node:util";
import { HOUR_MS } from "../core/shared.js";
import type { Sql, Store } from "../server/store/shared.js";
import { sourceIdsOf, type Delivery } from "./delivery/delivery.js";
import type { Decision } from "./incidents/decide.js";
import { merge } from "./incidents/merge.js";
import { addressOf, isQuiet, REMEMBER_MS, type EntryState } from "./incidents/state.js";
import { createStoreQueue, type StoreQueue } from "./store-queue.js";
import * as tables from "./tables.js";

const MAX_RACES = 10;
/** However far the clock jumps, it adds no more than this to a wait. */
const MAX_STEP_MS = 6 * HOUR_MS;

/**
 * The states and the waiting deliveries of an app's monitors, in the store and without it. A decision's
 * states and deliveries are written in one transaction, so a crash keeps all or none.
 */
export class Memory {
  /** By `addressOf`. An entry that has had no trouble of late has none. */
  readonly states = new Map<string, EntryState>();
  /** By id, oldest first. */
  deliveries = new Map<string, Delivery>();
  /** When a monitor of this app last completed a pass. */
  passedAtMs: number | null = null;
  hasReadStore = false;
  /** The sources whose alerts waited here without the store, where another monitor may have overtaken them. */
  readonly behind = new Set<string>();
  /** For each entry that changed while the store was away, the last state of each of its incidents. */
  readonly #unsaved = new Map<string, EntryState[]>();
  /** The ids of deliveries that are finished, but perhaps still in the store. */
  readonly #undeleted = new Set<string>();
  readonly #inTurn: StoreQueue;
  #revision = 0;

  constructor(
    private readonly store: Store | undefined,
    private readonly now: () => number,
  ) {
    this.#inTurn = createStoreQueue(store);
  }

  /** For work that can be left out. Never rejects. */
  tryStore(work: (sql: Sql) => Promise<unknown>): Promise<unknown> {
    return this.#inTurn(work, () => {});
  }

  /** Takes in what other monitors have stored. */
  catchUp(): Promise<unknown> {
    return this.tryStore((sql) => this.#catchUp(sql));
  }

  notePass(atMs: number): Promise<unknown> {
    this.passedAtMs = atMs;
    return this.tryStore((sql) => tables.savePass(sql, atMs));
  }

  /** Decides on the latest states and deliveries, and keeps the result. `decide` may run more than once. */
  update(decide: () => Decision): Promise<Decision> {
    let isGivenUp = false;
    return this.#inTurn<Decision>(
      async (sql) => {
        await this.#catchUp(sql);
        for (let races = 0; races < MAX_RACES; races++) {
          if (isGivenUp) break;
          const decision = decide();
          if (await this.#save(sql, decision, () => isGivenUp)) return decision;
        }
      },
      () => {
        isGivenUp = true;
        const decision = decide();
        this.#adopt(decision);
        for (const state of decision.states) this.#keepUnsaved(state);
        return decision;
      },
    );
  }

  /** Takes the right to make an attempt. False if another monitor has it, or has delivered. */
  async claim(delivery: Delivery, leaseUntilMs: number): Promise<boolean> {
    // As they were when it was found due: a later look at the store may show another's claim.
    const { id, attempts } = delivery;
    const isOurs = await this.#inTurn(
      async (sql) => !delivery.isStored || tables.claimAttempt(sql, id, attempts, leaseUntilMs),
      () => {
        if (delivery.isStored) this.#noteBehind(delivery);
        // Without the store's word, a repeat is better than silence.
        return true;
      },
    );
    if (!isOurs || !this.deliveries.has(id)) return false;
    delivery.attempts = attempts + 1;
    delivery.dueMs = leaseUntilMs;
    return true;
  }

  async postpone(delivery: Delivery, dueMs: number): Promise<void> {
    if (this.store && !delivery.isStored) this.#noteBehind(delivery);
    await this.tryStore((sql) => tables.saveDue(sql, delivery.id, dueMs));
    delivery.dueMs = dueMs;
  }

  /** Brings the deliveries' waits up to date, about once an hour. */
  async countWaits(): Promise<void> {
    const nowMs = this.now();
    for (const delivery of this.deliveries.values()) {
      if (nowMs - delivery.countedAtMs < HOUR_MS) continue;
      delivery.waitedMs += Math.min(nowMs - delivery.countedAtMs, MAX_STEP_MS);
      delivery.countedAtMs = nowMs;
      // One at a time: two monitors that lock several rows in different orders would deadlock.
      await this.tryStore((sql) => tables.saveWait(sql, delivery));
    }
  }

  async finish({ id }: Delivery): Promise<void> {
    this.deliveries.delete(id);
    if (this.store) this.#undeleted.add(id);
    await this.tryStore((sql) => this.#deleteFinished(sql));
  }

  async #deleteFinished(sql: Sql): Promise<void> {
    const ids = [...this.#undeleted];
    await tables.deleteDeliveries(sql, ids);
    for (const id of ids) this.#undeleted.delete(id);
  }

  async #catchUp(sql: Sql): Promise<void> {
    await this.#deleteFinished(sql);
    const stored = await tables.selectSince(sql, this.#revision, this.deliveries);
    this.hasReadStore = true;
    this.#revision = stored.revision;
    if ((stored.passedAtMs ?? 0) > (this.passedAtMs ?? 0)) this.passedAtMs = stored.passedAtMs;

    const own = this.#unsavedDeliveries();
    this.deliveries = new Map();
    this.#enqueue([...stored.deliveries, ...own]);

    for (const address of stored.isWhole ? this.states.keys() : []) {
      if (!this.#unsaved.has(address)) this.states.delete(address);
    }
    for (const delivery of own) this.#noteBehind(delivery);
    for (const state of stored.states) this.#takeIn(state);
  }

  /** Takes a state that another monitor has stored, together with what this one did meanwhile. */
  #takeIn(stored: EntryState): void {
    const isBehind = this.behind.has(stored.source.id);
    const address = addressOf(stored);
    const known = this.states.get(address);
    const own = this.#unsaved.get(address) ?? (isBehind && known ? [known] : []);
    const merged = own.reduce((sum, next) => merge(sum, next, isBehind), stored);
    this.states.set(address, merged);
    // A commit that was too slow to wait for must not be made again and again.
    if (isDeepStrictEqual({ ...merged, sent: stored.sent }, stored)) this.#unsaved.delete(address);
    else this.#keepUnsaved(merged);
  }

  /** False if another monitor wrote first. */
  async #save(sql: Sql, decision: Decision, isGivenUp: () => boolean): Promise<boolean> {
    const known = this.#revision;
    const states = [...this.#unsaved.values(), decision.states].flat();
    const deliveries = [...this.#unsavedDeliveries(), ...decision.deliveries];
    const isEmpty = states.length + deliveries.length === 0;
    try {
      const all = { ...decision, states, deliveries };
      if (!isEmpty) await tables.saveDecision(sql, known, all, this.now());
    } catch (error) {
      await this.#catchUp(sql);
      if (this.#revision === known) throw error;
      return false;
    }
    // A commit that lands after it was given up is read later, as another monitor's would be.
    if (isGivenUp()) return false;
    if (!isEmpty) this.#revision++;
    for (const delivery of deliveries) delivery.isStored = true;
    this.#unsaved.clear();
    this.behind.clear();
    this.#adopt(decision);
    return true;
  }

  #adopt({ states, deliveries, replaced }: Decision): void {
    for (const [address, state] of this.states) {
      const isOld = this.now() - (state.incident?.endedAtMs ?? -Infinity) > REMEMBER_MS;
      if (isQuiet(state) && isOld) this.states.delete(address);
    }
    for (const state of states) this.states.set(addressOf(state), state);
    for (const delivery of replaced) delivery.isReplaced = true;
    this.#enqueue(deliveries);
  }

  #keepUnsaved(state: EntryState): void {
    const earlier = this.#unsaved.get(addressOf(state)) ?? [];
    const ended = earlier.filter(
      ({ incident }) => incident?.endedAtMs != null && incident.sinceMs !== state.incident?.sinceMs,
    );
    if (this.store) this.#unsaved.set(addressOf(state), [...ended, state]);
  }

  #noteBehind(delivery: Delivery): void {
    for (const id of sourceIdsOf(delivery)) this.behind.add(id);
  }

  #unsavedDeliveries(): Delivery[] {
    return [...this.deliveries.values()].filter(({ isStored }) => !isStored);
  }

  #enqueue(deliveries: readonly Delivery[]): void {
    for (const delivery of deliveries) {
      const { id } = delivery;
      if (!this.deliveries.has(id) && !this.#undeleted.has(id)) this.deliveries.set(id, delivery);
    }
  }
}
