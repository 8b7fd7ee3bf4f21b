import { isDeepStrictEqual } from "node:util";
import { append } from "../core/shared.js";
import type { Sql } from "../server/store/shared.js";
import type { Outbox } from "./delivery/outbox.js";
import type { Decision } from "./incidents/decide.js";
import { merge } from "./incidents/merge.js";
import { addressOf, isQuiet, REMEMBER_MS, type EntryState } from "./incidents/state.js";
import type { StoreLink } from "./store-link.js";
import { saveCommit, savePass, selectChanges, type Commit } from "./tables/states.js";

const MAX_RACES = 10;

function hasSameFacts(a: EntryState, b: EntryState): boolean {
  return isDeepStrictEqual([a.incident, a.unconfirmedSinceMs], [b.incident, b.unconfirmedSinceMs]);
}

const isEmpty = (commit: Commit): boolean => commit.states.length + commit.deliveries.length === 0;

/**
 * The monitor's states, in the store and without it. States, incidents and deliveries are written in
 * one transaction, so a crash keeps all or none.
 */
export class Memory {
  states = new Map<string, EntryState>();
  /** When a monitor of this app last completed a pass. */
  passedAtMs: number | null = null;
  hasReadStore = false;
  /** The states that changed while the store was away. */
  readonly #unsaved = new Map<string, EntryState>();
  /** Those whose incident ended meanwhile, since a state forgets that when the next one opens. */
  #ended: EntryState[] = [];
  #revision = 0;
  #isPassSaved = true;
  #updating: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly link: StoreLink,
    private readonly outbox: Outbox,
    private readonly now: () => number,
  ) {}

  /** Takes in the stored states, unless that has been done before. Never rejects. */
  async readOnce(): Promise<void> {
    if (!this.hasReadStore) await this.link.run((sql) => this.#catchUp(sql));
  }

  async notePass(atMs: number): Promise<void> {
    this.passedAtMs = atMs;
    this.#isPassSaved = false;
    await this.link.run((sql) => savePass(sql, atMs).then(() => (this.#isPassSaved = true)));
  }

  /** Decides on the latest states and deliveries, and keeps the result. `decide` may run more than once. */
  update(decide: () => Decision): Promise<Decision> {
    const next = this.#updating.then(() => this.#update(decide));
    this.#updating = next.catch(() => {});
    return next;
  }

  async #update(decide: () => Decision): Promise<Decision> {
    let isAbandoned = false;
    const stored = await this.link.run(async (sql) => {
      await this.#catchUp(sql);
      this.hasReadStore = true;
      for (let races = 0; races < MAX_RACES; races++) {
        await this.outbox.mirror(sql);
        if (isAbandoned) break;
        const decision = decide();
        const saved = await this.#save(sql, decision);
        if (!saved) continue;
        // A commit that lands after it was given up is read later, as another monitor's would be.
        if (!isAbandoned) this.#adopt(decision, saved);
        return decision;
      }
      return undefined;
    });
    if (stored) return stored;
    isAbandoned = true;
    const decision = decide();
    this.#adopt(decision);
    return decision;
  }

  /** Takes in the commits of other monitors. False where there were none. */
  async #catchUp(sql: Sql): Promise<boolean> {
    const { revision, passedAtMs, states, isWhole } = await selectChanges(sql, this.#revision);
    if (this.#isPassSaved) this.passedAtMs = passedAtMs;
    if (revision === this.#revision) return false;
    if (isWhole) this.states = new Map(this.#unsaved);
    const isAllSent = this.outbox.unsaved().length === 0;
    const ended = new Map<string, EntryState[]>();
    for (const state of this.#ended) append(ended, addressOf(state), state);
    for (const stored of states) {
      const address = addressOf(stored);
      const own = this.#unsaved.get(address);
      const unsaved = own ? [...(ended.get(address) ?? []), own] : [];
      const merged = unsaved.reduce((sum, next) => merge(sum, next, isAllSent), stored);
      this.states.set(address, merged);
      // A commit that was too slow to wait for must not be made again and again.
      if (!own || hasSameFacts(merged, stored)) this.#unsaved.delete(address);
      else this.#unsaved.set(address, merged);
    }
    this.#ended = this.#ended.filter((state) => {
      const latest = this.states.get(addressOf(state))?.incident;
      return this.#unsaved.has(addressOf(state)) || latest?.sinceMs !== state.incident?.sinceMs;
    });
    this.#revision = revision;
    return true;
  }

  /** Undefined if another monitor wrote first. */
  async #save(sql: Sql, { changed, deliveries, replaced }: Decision): Promise<Commit | undefined> {
    const commit: Commit = {
      states: [...new Map([...this.#unsaved, ...changed]).values()],
      ended: this.#ended,
      deliveries: [...this.outbox.unsaved(), ...deliveries],
      replaced,
      nowMs: this.now(),
    };
    try {
      if (!isEmpty(commit)) await saveCommit(sql, this.#revision, commit);
      return commit;
    } catch (error) {
      if (await this.#catchUp(sql)) return undefined;
      throw error;
    }
  }

  #adopt({ changed, deliveries, replaced }: Decision, saved?: Commit): void {
    if (saved) {
      if (!isEmpty(saved)) this.#revision++;
      this.#unsaved.clear();
      this.#ended = [];
      for (const one of saved.deliveries) if (one.state === "in-memory") one.state = "stored";
    }
    for (const [address, state] of changed) {
      this.states.set(address, state);
      if (saved || !this.link.hasStore) continue;
      this.#unsaved.set(address, state);
      if (state.incident?.endedAtMs != null) this.#ended.push(state);
    }
    for (const delivery of replaced) delivery.isReplaced = true;
    this.outbox.add(deliveries);
    for (const [address, state] of this.states) {
      const isOld = this.now() - (state.incident?.endedAtMs ?? -Infinity) > REMEMBER_MS;
      if (isQuiet(state) && isOld && !this.#unsaved.has(address)) this.states.delete(address);
    }
  }
}
