import type { Database } from "../database.js";
import type { InstanceParts } from "../registry/registry.js";
import { Guard } from "./guard.js";
import { Histories } from "./history.js";
import { Incidents } from "./incidents.js";
import { Notices } from "./notices.js";
import type { StoreParts } from "./parts.js";
import { Proofs } from "./proofs.js";
import { Saving } from "./saving.js";
import { setUp } from "./schema/index.js";
import { Sharing } from "./sharing.js";
import { createSql, describeStoreError, type Sql } from "./sql.js";

/** What a monitor needs to keep tables of its own. */
export interface MonitorStore extends Pick<Guard, "patiently"> {
  sql: Sql;
  /** Gives a store that has failed another try, and says how often checks are to be expected. */
  beginPass(everyMs: number): void;
}

/** An instance's store, as typed operations. */
export class Store {
  readonly sharing: Sharing;
  readonly readings: Saving;
  readonly history: Histories;
  readonly incidents: Incidents;
  readonly notices: Notices;
  readonly monitor: MonitorStore;
  readonly #parts: StoreParts;

  constructor(database: Database, instance: InstanceParts) {
    const { settings, report } = instance;
    const sql = createSql(database, settings.name ?? "", settings.timeoutMs);
    const guard = new Guard(sql, settings, report);
    const parts = (this.#parts = { ...instance, sql, guard, proofs: new Proofs(settings) });
    this.sharing = new Sharing(parts);
    this.notices = new Notices(parts);
    this.readings = new Saving(parts, this.notices);
    this.incidents = new Incidents(parts);
    this.history = new Histories(parts, this.incidents);
    this.monitor = {
      sql,
      patiently: (work) => guard.patiently(work),
      beginPass: (everyMs) => {
        this.readings.checkEveryMs = everyMs;
        guard.resume();
      },
    };
  }

  /** Creates or migrates the tables. */
  async setup(): Promise<void> {
    await setUp(this.#parts);
    this.#parts.guard.resume();
  }

  /** One line, without credentials, for an error that an operation rejected with. */
  describeError(error: unknown): string {
    return describeStoreError(this.#parts.sql, error);
  }

  /** Whether such an error says that the tables are not there. */
  isMissing(error: unknown): boolean {
    return this.#parts.sql.database.classify(error) === "not-found";
  }
}
