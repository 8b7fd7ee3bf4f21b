import type { Database } from "../database.js";
import { recallAll } from "./adoption.js";
import { createGuard, type Guard } from "./guard.js";
import { createNotices, type Notices } from "./notices.js";
import type { StoreParts } from "./parts.js";
import { createPast, type Past } from "./past.js";
import { createProofs } from "./proofs.js";
import { createSaving, type Saving } from "./saving.js";
import { setUp } from "./schema/index.js";
import { createSharing, type Sharing } from "./sharing.js";
import { createSql, describeStoreError, type Sql } from "./sql.js";

/** An instance's store, as typed operations. */
export interface Store extends Past {
  /** Creates or migrates the tables. */
  setup(): Promise<void>;
  /** One line, without credentials, for an error that an operation rejected with. */
  describeError(error: unknown): string;
  /** Whether such an error says that the tables are not there. */
  isMissing(error: unknown): boolean;
  readings: Sharing & Omit<Saving, "checkEveryMs">;
  notices: Notices;
  monitor: MonitorStore;
}

/** What a monitor needs to keep tables of its own. */
export interface MonitorStore extends Pick<Guard, "patiently"> {
  sql: Sql;
  /** Gives a store that has failed another try, and says how often checks are to be expected. */
  beginPass(everyMs: number): void;
}

const READ_ONLY_PATIENCE_MS = 3000;

/** For an instance that makes every check itself, and leaves no trace. */
function createReadOnly({ sql, guard }: StoreParts): Store["readings"] {
  return {
    async divide(entries, { check }) {
      await guard.briefly(() => recallAll(sql, entries), READ_ONLY_PATIENCE_MS);
      check(entries);
    },
    pull: async () => {},
    save: async () => {},
    recordRun: async () => {},
    flushed: async () => {},
  };
}

export function createStore(
  database: Database,
  given: Pick<StoreParts, "settings" | "registry" | "report">,
): Store {
  const { settings, report } = given;
  const sql = createSql(database, settings.name ?? "", settings.timeoutMs);
  const guard = createGuard(sql, settings, report);
  const parts = { ...given, sql, guard, proofs: createProofs(settings) };
  const notices = createNotices(parts);
  const saving = createSaving(parts, notices);
  return {
    ...createPast(parts),
    notices,
    readings:
      settings.storeUse === "read-only"
        ? createReadOnly(parts)
        : { ...saving, ...createSharing(parts) },
    describeError: (error) => describeStoreError(sql, error),
    isMissing: (error) => database.classify(error) === "not-found",
    monitor: {
      sql,
      patiently: guard.patiently,
      beginPass(everyMs) {
        saving.checkEveryMs = everyMs;
        guard.resume();
      },
    },
    async setup() {
      await setUp(parts);
      guard.resume();
    },
  };
}
