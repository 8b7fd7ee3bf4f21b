import { HOUR_MS } from "../../core/shared.js";
import type { Sql } from "../../server/store/shared.js";
import type { StoreLink } from "../store-link.js";
import {
  claimAttempt,
  deleteDeliveries,
  saveDue,
  saveWait,
  selectContents,
  selectDeliveries,
} from "../tables/deliveries.js";
import type { Delivery } from "./delivery.js";

/** However far the clock jumps, it adds no more than this to a wait. */
const MAX_STEP_MS = 6 * HOUR_MS;

/** The deliveries that wait, in memory and, as far as it is there, in the store. */
export class Outbox {
  #waiting = new Map<string, Delivery>();
  /** Finished, but perhaps still in the store. */
  readonly #undeleted = new Set<string>();

  constructor(private readonly link: StoreLink) {}

  /** Oldest first, with those of other monitors on the same store. */
  list(): Delivery[] {
    return [...this.#waiting.values()];
  }

  /** Those that the store has not taken. */
  unsaved(): Delivery[] {
    return this.list().filter(({ state }) => state === "in-memory");
  }

  add(deliveries: readonly Delivery[]): void {
    for (const delivery of deliveries) {
      const { id } = delivery;
      if (!this.#waiting.has(id) && !this.#undeleted.has(id)) this.#waiting.set(id, delivery);
    }
  }

  /** Brings `list` up to date with the store. */
  async mirror(sql: Sql): Promise<void> {
    await this.#deleteFinished(sql);
    const rows = await selectDeliveries(sql);
    const unseen = rows.map(({ id }) => id).filter((id) => !this.#waiting.has(id));
    const contents = await selectContents(sql, unseen);
    const known = this.#waiting;
    this.#waiting = new Map();
    for (const row of rows) {
      const content = contents.get(row.id);
      const held = known.get(row.id) ?? (content && { ...content, isRefused: false });
      if (held) this.add([Object.assign(held, row, { state: "stored" } as const)]);
    }
    for (const delivery of known.values()) {
      if (delivery.state === "in-memory") this.add([delivery]);
      else if (!this.#waiting.has(delivery.id)) delivery.state = "finished";
    }
  }

  /** Takes the right to make an attempt. False if another monitor has it, or has delivered. */
  async claim(delivery: Delivery, leaseUntilMs: number): Promise<boolean> {
    // As they were when it was found due: a later look at the store may show another's claim.
    const seen = { ...delivery };
    const isOurs = await this.link.run(async (sql) =>
      delivery.state === "stored" ? claimAttempt(sql, seen, leaseUntilMs) : undefined,
    );
    // Without the store's word, a repeat is better than silence.
    if (isOurs === false || delivery.state === "finished") return false;
    delivery.attempts = seen.attempts + 1;
    delivery.dueMs = leaseUntilMs;
    return true;
  }

  async postpone(delivery: Delivery, dueMs: number): Promise<void> {
    await this.link.run((sql) => saveDue(sql, delivery, dueMs));
    delivery.dueMs = dueMs;
  }

  async finish(delivery: Delivery): Promise<void> {
    delivery.state = "finished";
    this.#waiting.delete(delivery.id);
    if (this.link.hasStore) this.#undeleted.add(delivery.id);
    await this.link.run((sql) => this.#deleteFinished(sql));
  }

  /** Brings the waits up to date, about once an hour. */
  async countWaits(nowMs: number): Promise<void> {
    for (const delivery of this.list()) {
      if (nowMs - delivery.countedAtMs < HOUR_MS) continue;
      delivery.waitedMs += Math.min(nowMs - delivery.countedAtMs, MAX_STEP_MS);
      delivery.countedAtMs = nowMs;
      // One at a time: two monitors that lock several rows in different orders would deadlock.
      await this.link.run((sql) => saveWait(sql, delivery));
    }
  }

  async #deleteFinished(sql: Sql): Promise<void> {
    const ids = [...this.#undeleted];
    await deleteDeliveries(sql, ids);
    for (const id of ids) this.#undeleted.delete(id);
  }
}
