import type { Database } from "../database.js";
import { createAlerts, type Alerts } from "./alerts/index.js";
import { createDefinitions, type StoredDefinitions } from "./definitions.js";
import { createGuard } from "./guard.js";
import { createNotices, type Notices } from "./notices.js";
import type { StoreParts } from "./parts.js";
import { createPast, type Past } from "./past.js";
import { createPlaces } from "./places.js";
import type { Pass } from "./renewal.js";
import { createSaving, type Saving } from "./saving.js";
import { migrate } from "./schema.js";
import { createSharing, type Sharing } from "./sharing.js";
import { createSql, describeStoreError } from "./sql.js";

/** An instance's store, as typed operations. */
export interface Store extends Past {
  /** Creates or migrates the tables. */
  setup(): Promise<void>;
  /** One line, without credentials, for an error that an operation rejected with. */
  describeError(error: unknown): string;
  /** Whether such an error says that the tables are not there. */
  isMissing(error: unknown): boolean;
  definitions: Pick<StoredDefinitions, "keyOf" | "mayInherit" | "over"> & {
    /** Begins a monitor's pass: renews every source, and reads the notices that may mute it. */
    renew(pass: Pass): Promise<void>;
  };
  readings: Sharing & Pick<Saving, "save" | "flushed">;
  notices: Omit<Notices, "reload">;
  alerts: Alerts;
}

/** For an instance that looks for itself and leaves no trace. */
const ALONE: Store["readings"] = {
  pull: async () => {},
  divide: async (entries, { check }) => check(entries),
  save: async () => {},
  flushed: async () => {},
};

export function createStore(database: Database, given: StoreParts): Store {
  const { settings, registry } = given;
  const sql = createSql(database, settings.timeoutMs);
  const guard = createGuard(sql, given);
  const places = createPlaces(settings);
  const definitions = createDefinitions(sql, places, given);
  const parts = { ...given, sql, guard, places, definitions };
  const notices = createNotices(parts);
  const saving = createSaving(parts, notices);
  return {
    ...createPast(parts),
    notices,
    alerts: createAlerts(sql, settings.name ?? ""),
    readings: settings.storeUse === "read-only" ? ALONE : { ...saving, ...createSharing(parts) },
    describeError: (error) => describeStoreError(sql, error),
    isMissing: (error) => database.classify(error) === "not-found",
    definitions: {
      ...definitions,
      async renew(pass) {
        saving.checkEveryMs = pass.everyMs;
        await definitions.renew([...registry.sources.values()], pass);
        await notices.reload();
      },
    },
    async setup() {
      await migrate(sql, { nowMs: settings.now(), mayUpgrade: settings.storeUse === "app" });
      guard.resume();
    },
  };
}
