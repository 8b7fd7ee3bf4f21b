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
import { Sql } from "./sql.js";

/** An instance's store. A monitor keeps tables of its own with `sql`, behind `guard`. */
export class Store {
  readonly sql: Sql;
  readonly guard: Guard;
  readonly sharing: Sharing;
  readonly readings: Saving;
  readonly history: Histories;
  readonly incidents: Incidents;
  readonly notices: Notices;
  readonly #parts: StoreParts;

  constructor(database: Database, instance: InstanceParts) {
    const { settings } = instance;
    this.sql = new Sql(database, settings.name ?? "", settings.timeoutMs);
    this.guard = new Guard(this.sql, instance);
    this.#parts = { ...instance, sql: this.sql, guard: this.guard, proofs: new Proofs(settings) };
    this.sharing = new Sharing(this.#parts);
    this.notices = new Notices(this.#parts);
    this.readings = new Saving(this.#parts, this.notices);
    this.incidents = new Incidents(this.#parts);
    this.history = new Histories(this.#parts, this.incidents);
  }

  /** Creates or migrates the tables. */
  async setup(): Promise<void> {
    await setUp(this.#parts);
    this.guard.resume();
  }

  /** Gives a store that has failed another try, and says how often a monitor checks. */
  beginPass(everyMs: number): void {
    this.readings.checkEveryMs = everyMs;
    this.guard.resume();
  }
}
