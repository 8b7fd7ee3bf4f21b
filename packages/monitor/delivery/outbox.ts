import type { Sql } from "../../server/store/shared.js";
import type { StoreLink } from "../store-link.js";
import {
  claimAttempt,
  deleteDeliveries,
  saveDue,
  selectContents,
  selectDeliveries,
} from "../tables/deliveries.js";
import type { Delivery } from "./delivery.js";

/** The deliveries that wait, in memory and, as far as it is there, in the store. */
export interface Outbox {
  /** Oldest first, with those of other monitors on the same store. */
  list(): Delivery[];
  /** Brings `list` up to date with the store. */
  mirror: (sql: Sql) => Promise<void>;
  add(deliveries: readonly Delivery[]): void;
  /** Takes the right to make an attempt. False if another monitor has it, or has delivered. */
  claim(delivery: Delivery, leaseUntilMs: number): Promise<boolean>;
  postpone(delivery: Delivery, dueMs: number): Promise<unknown>;
  finish(delivery: Delivery): Promise<unknown>;
}

export function createOutbox(link: StoreLink): Outbox {
  let waiting = new Map<string, Delivery>();
  /** Finished, but perhaps still in the store. */
  const undeleted = new Set<string>();

  function add(deliveries: readonly Delivery[]): void {
    for (const delivery of deliveries) {
      const { id } = delivery;
      if (!waiting.has(id) && !undeleted.has(id)) waiting.set(id, delivery);
    }
  }

  async function deleteFinished(sql: Sql): Promise<void> {
    const ids = [...undeleted];
    await deleteDeliveries(sql, ids);
    for (const id of ids) undeleted.delete(id);
  }

  return {
    add,
    list: () => [...waiting.values()],

    async mirror(sql) {
      await deleteFinished(sql);
      const rows = await selectDeliveries(sql);
      const unseen = rows.map(({ id }) => id).filter((id) => !waiting.has(id));
      const contents = await selectContents(sql, unseen);
      const known = waiting;
      waiting = new Map();
      for (const row of rows) {
        const content = contents.get(row.id);
        const held = known.get(row.id) ?? (content && { ...content, isRefused: false });
        if (held) add([Object.assign(held, row, { state: "stored" } as const)]);
      }
      for (const delivery of known.values()) {
        if (delivery.state === "in-memory") add([delivery]);
        else if (!waiting.has(delivery.id)) delivery.state = "finished";
      }
    },

    async claim(delivery, leaseUntilMs) {
      // As they were when it was found due: a later look at the store may show another's claim.
      const seen = { ...delivery };
      const isOurs = await link.attempt(async (sql) =>
        delivery.state === "stored" ? claimAttempt(sql, seen, leaseUntilMs) : undefined,
      );
      // Without the store's word, a repeat is better than silence.
      if (isOurs === false || delivery.state === "finished") return false;
      delivery.attempts = seen.attempts + 1;
      delivery.dueMs = leaseUntilMs;
      return true;
    },

    async postpone(delivery, dueMs) {
      await link.attempt((sql) => saveDue(sql, delivery, dueMs));
      delivery.dueMs = dueMs;
    },

    finish(delivery) {
      delivery.state = "finished";
      waiting.delete(delivery.id);
      if (link.hasStore) undeleted.add(delivery.id);
      return link.attempt(deleteFinished);
    },
  };
}
