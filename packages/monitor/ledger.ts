import { chunk, upsertIncidents, type IncidentFacts, type Store } from "../server/shared.js";
import type { Alert } from "./alert.js";
import type { Decision } from "./decide.js";
import type { Outbox } from "./outbox.js";
import type { StoreLink } from "./store-link.js";
import type { Watch } from "./watch.js";

/**
 * The monitor's memory. Watches, incidents and letters are written in one transaction, which takes
 * the store's next revision or fails. So a crash keeps all or none, and of two monitors that decide
 * the same thing, one writes it and the other reads it.
 */
export interface Ledger {
  watches: ReadonlyMap<string, Watch>;
  /** For each source, the last state of each incident that the store has not seen. */
  unsaved: ReadonlyMap<string, Watch[]>;
  hasReadStore(): boolean;
  revision(): number;
  /** Takes what a stopped monitor knew. */
  inherit(previous: Ledger): void;
  /** Decides on the latest watches, and gives the new alerts. `decide` may run more than once. */
  update(decide: () => Decision): Promise<Alert[]>;
}

const MAX_RACES = 10;
const ROWS_PER_STATEMENT = 500;

/** Whether the store already holds the trouble that this monitor noted while cut off from it. */
function covers({ incident: stored }: Watch, { incident: own }: Watch): boolean {
  return !own || (stored !== null && (stored.endedAtMs ?? Infinity) > own.sinceMs);
}

export function createLedger(link: StoreLink, outbox: Outbox, hasStore: boolean): Ledger {
  const watches = new Map<string, Watch>();
  const unsaved = new Map<string, Watch[]>();
  let revision = 0;
  let hasReadStore = false;

  async function catchUp(store: Store): Promise<boolean> {
    const latest = Number((await store.query("SELECT revision FROM freshness_revision"))[0]![0]);
    if (latest === revision) return false;
    // A lower revision is a store that was restored or replaced.
    const rows = await store.query(
      `SELECT source, watch FROM freshness_watches WHERE revision > ${latest > revision ? revision : 0}`,
    );
    for (const [source, json] of rows) {
      const [id, stored] = [String(source), JSON.parse(String(json)) as Watch];
      if (unsaved.has(id) && !covers(stored, unsaved.get(id)![0]!)) continue;
      unsaved.delete(id);
      watches.set(id, stored);
    }
    revision = latest;
    return true;
  }

  function withChange(id: string, watch: Watch): Watch[] {
    const sinceMs = watch.incident?.sinceMs;
    const earlier = unsaved
      .get(id)
      ?.filter((old) => old.incident && old.incident.sinceMs !== sinceMs);
    return [...(earlier ?? []), watch];
  }

  function statementsFor(store: Store, decision: Decision): string[] {
    const changes = new Map(unsaved);
    for (const [id, watch] of decision.watches) changes.set(id, withChange(id, watch));
    const rows = Array.from(changes, ([id, states]) =>
      store.tuple([id, revision + 1, JSON.stringify(states.at(-1))]),
    );
    const incidents = [...changes].flatMap(([id, states]) =>
      states.flatMap(({ incident }): [string, IncidentFacts][] =>
        incident ? [[id, incident]] : [],
      ),
    );
    return [
      ...chunk(rows, ROWS_PER_STATEMENT).map(
        (part) => `INSERT INTO freshness_watches (source, revision, watch) VALUES ${part.join(", ")}
        ON CONFLICT (source) DO UPDATE SET revision = excluded.revision, watch = excluded.watch`,
      ),
      ...chunk(incidents, ROWS_PER_STATEMENT).map((part) => upsertIncidents(store, part)),
    ];
  }

  /** False if another monitor wrote first. */
  async function commit(store: Store, decision: Decision): Promise<boolean> {
    const letters = outbox.inserts(store, decision.alerts, revision + 1);
    const statements = [...statementsFor(store, decision), ...letters.statements];
    if (statements.length === 0) return true;
    // Any other revision gives NULL, which the column refuses.
    const claim = `UPDATE freshness_revision SET revision = CASE WHEN revision = ${revision} THEN ${revision + 1} END`;
    try {
      await store.transact([claim, ...statements]);
    } catch (error) {
      if (await catchUp(store)) return false;
      throw error;
    }
    revision++;
    letters.onStored();
    return true;
  }

  return {
    watches,
    unsaved,
    hasReadStore: () => hasReadStore,
    inherit(previous) {
      for (const [id, watch] of previous.watches) watches.set(id, watch);
      for (const [id, states] of previous.unsaved) unsaved.set(id, states);
      revision = previous.revision();
    },
    revision: () => revision,
    async update(decide) {
      let isAbandoned = false;
      const stored = await link.attempt(async (store) => {
        await catchUp(store);
        hasReadStore = true;
        for (let races = 0; races < MAX_RACES && !isAbandoned; races++) {
          const decision = decide();
          if (await commit(store, decision)) return decision;
        }
        return undefined;
      });
      isAbandoned = true;
      const decision = stored ?? decide();
      if (stored) unsaved.clear();
      else outbox.keep(decision.alerts);
      for (const [id, watch] of decision.watches) {
        watches.set(id, watch);
        if (hasStore && !stored) unsaved.set(id, withChange(id, watch));
      }
      return decision.alerts;
    },
  };
}
