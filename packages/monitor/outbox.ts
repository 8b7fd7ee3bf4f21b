import { chunk, type Store } from "../server/shared.js";
import type { Alert } from "./alert.js";
import type { StoreLink } from "./store-link.js";

/** One alert on its way to one receiver. */
export interface Letter {
  id: string;
  alert: Alert;
  /** The receiver's key. */
  to: string;
  /** The keys of all receivers of this alert. */
  recipients: string[];
  attempts: number;
  /** No attempt before this: a back-off, or the lease of an attempt under way. */
  dueMs: number;
  state: "in-memory" | "stored" | "finished";
}

/** The letters that wait, in memory and, as far as it is there, in the store. */
export interface Outbox {
  /** Oldest first, with those of other monitors on the same store. */
  list(): Promise<Letter[]>;
  /** Takes alerts that the store could not. */
  keep(alerts: readonly Alert[]): void;
  /** The SQL that stores these alerts after any that were kept. */
  inserts(
    store: Store,
    alerts: readonly Alert[],
    revision: number,
  ): { statements: string[]; onStored(): void };
  /** Takes the right to make an attempt. False if another monitor has it, or has delivered. */
  claim(letter: Letter, nowMs: number, leaseMs: number): Promise<boolean>;
  postpone(letter: Letter, dueMs: number): Promise<unknown>;
  finish(letter: Letter): Promise<unknown>;
  /** What is in memory: the letters that wait, and finished ones that the store may still hold. */
  held(): { letters: Letter[]; undeleted: string[] };
  /** Takes what a stopped monitor held. */
  inherit(previous: Outbox): void;
}

const ROWS_PER_STATEMENT = 200;

export function createOutbox(
  link: StoreLink,
  recipientsOf: (alert: Alert) => string[],
  hasStore: boolean,
): Outbox {
  let letters = new Map<string, Letter>();
  const undeleted = new Set<string>();

  function address(alert: Alert): Letter[] {
    const recipients = recipientsOf(alert);
    const fresh = { alert, recipients, attempts: 0, dueMs: 0, state: "in-memory" } as const;
    return recipients.map((to) => ({ id: `${alert.id}:${to}`, to, ...fresh }));
  }

  function add(letter: Letter): void {
    if (!letters.has(letter.id) && !undeleted.has(letter.id)) letters.set(letter.id, letter);
  }

  async function deleteFinished(store: Store): Promise<void> {
    for (const ids of chunk([...undeleted], ROWS_PER_STATEMENT)) {
      await store.transact([`DELETE FROM freshness_outbox WHERE id IN ${store.tuple(ids)}`]);
      for (const id of ids) undeleted.delete(id);
    }
  }

  async function mirror(store: Store): Promise<void> {
    await deleteFinished(store);
    const rows = await store.query(
      "SELECT id, attempts, due_ms FROM freshness_outbox ORDER BY revision, place",
    );
    const unseen = rows.map(([id]) => String(id)).filter((id) => !letters.has(id));
    const found = new Map<string, Letter>();
    for (const ids of chunk(unseen, ROWS_PER_STATEMENT)) {
      const sql = `SELECT id, letter FROM freshness_outbox WHERE id IN ${store.tuple(ids)}`;
      for (const [id, json] of await store.query(sql)) {
        found.set(String(id), { id, ...JSON.parse(String(json)) } as Letter);
      }
    }
    const known = letters;
    letters = new Map();
    for (const [id, attempts, due] of rows) {
      const letter = known.get(String(id)) ?? found.get(String(id));
      if (!letter || undeleted.has(letter.id)) continue;
      add(
        Object.assign(letter, { attempts: Number(attempts), dueMs: Number(due), state: "stored" }),
      );
    }
    for (const letter of known.values()) {
      if (letter.state === "in-memory") add(letter);
      else if (!letters.has(letter.id)) letter.state = "finished";
    }
  }

  return {
    keep: (alerts) => alerts.flatMap(address).forEach(add),

    held: () => ({ letters: [...letters.values()], undeleted: [...undeleted] }),

    inherit(previous) {
      const held = previous.held();
      for (const id of held.undeleted) undeleted.add(id);
      held.letters.forEach(add);
    },

    async list() {
      await link.attempt(mirror);
      return [...letters.values()];
    },

    inserts(store, alerts, revision) {
      const kept = [...letters.values()].filter(({ state }) => state === "in-memory");
      const all = [...kept, ...alerts.flatMap(address)];
      const rows = all.map(({ id, attempts, dueMs, alert, to, recipients }, place) =>
        store.tuple([
          id,
          revision,
          place,
          attempts,
          dueMs,
          JSON.stringify({ alert, to, recipients }),
        ]),
      );
      return {
        statements: chunk(rows, ROWS_PER_STATEMENT).map(
          (part) => `INSERT INTO freshness_outbox (id, revision, place, attempts, due_ms, letter)
          VALUES ${part.join(", ")} ON CONFLICT (id) DO NOTHING`,
        ),
        onStored() {
          for (const letter of all.filter(({ state }) => state === "in-memory")) {
            add(Object.assign(letter, { state: "stored" }));
          }
        },
      };
    },

    async claim(letter, nowMs, leaseMs) {
      const rows = await link.attempt(async (store) => {
        if (letter.state !== "stored") return undefined;
        return store.query(
          `UPDATE freshness_outbox SET attempts = attempts + 1, due_ms = ${nowMs + leaseMs}
          WHERE id = ${store.tuple([letter.id])} AND due_ms <= ${nowMs} RETURNING id`,
        );
      });
      // Without the store's word, a repeat is better than silence.
      if (rows?.length === 0 || letter.state === "finished") return false;
      letter.attempts++;
      letter.dueMs = nowMs + leaseMs;
      return true;
    },

    postpone(letter, dueMs) {
      letter.dueMs = dueMs;
      return link.attempt(async (store) => {
        letter.dueMs = dueMs;
        const where = `WHERE id = ${store.tuple([letter.id])}`;
        await store.transact([`UPDATE freshness_outbox SET due_ms = ${dueMs} ${where}`]);
      });
    },

    finish(letter) {
      letter.state = "finished";
      letters.delete(letter.id);
      if (hasStore) undeleted.add(letter.id);
      return link.attempt(deleteFinished);
    },
  };
}
