import type { Settings } from "../config/config.js";
import type { Database } from "../database.js";
import { describeError, type Report } from "../errors.js";
import { failureOf } from "../probe/gate.js";
import type { InstanceParts, Registry } from "../registry/registry.js";
import { Guard } from "./guard.js";
import { Histories } from "./history.js";
import { Incidents } from "./incidents.js";
import { Notices } from "./notices.js";
import { Proofs } from "./proofs.js";
import { Saving } from "./saving.js";
import { setUp } from "./schema/index.js";
import { Sharing } from "./sharing.js";
import { Sql } from "./sql.js";

/** What a monitor needs to keep tables of its own. */
export interface MonitorStore extends Pick<Guard, "patiently"> {
  sql: Sql;
  /** Gives a store that has failed another try, and says how often checks are to be expected. */
  beginPass(everyMs: number): void;
}

/** An instance's store. Its parts reach each other and the instance through it. */
export class Store {
  readonly registry: Registry;
  readonly settings: Settings;
  readonly report: Report;
  readonly sql: Sql;
  readonly monitor: MonitorStore;
  readonly guard = new Guard(this);
  readonly proofs = new Proofs(this);
  readonly sharing = new Sharing(this);
  readonly readings = new Saving(this);
  readonly history = new Histories(this);
  readonly incidents = new Incidents(this);
  readonly notices = new Notices(this);

  constructor(database: Database, instance: InstanceParts) {
    ({ registry: this.registry, settings: this.settings, report: this.report } = instance);
    this.sql = new Sql(database, this.settings.name ?? "", this.settings.timeoutMs);
    this.monitor = {
      sql: this.sql,
      patiently: (work) => this.guard.patiently(work),
      beginPass: (everyMs) => {
        this.readings.checkEveryMs = everyMs;
        this.guard.resume();
      },
    };
  }

  /** Creates or migrates the tables. */
  async setup(): Promise<void> {
    await setUp(this);
    this.guard.resume();
  }

  /** Whether an error that an operation rejected with says that the tables are not there. */
  isMissing(error: unknown): boolean {
    return failureOf(this.sql.database, error) === "not-found";
  }

  /** One line for such an error, without credentials. */
  describeError(error: unknown): string {
    return describeError(error) + (this.isMissing(error) ? "; has setup() run?" : "");
  }
}
