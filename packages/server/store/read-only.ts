import type { Entry } from "../registry/entry.js";
import type { Store } from "./index.js";
import type { StoreParts } from "./parts.js";
import { selectReadings } from "./readings.js";
import { inParts } from "./sql.js";

const PATIENCE_MS = 3000;

/** For an instance that makes every check itself, and leaves no trace. */
export function createReadOnly({ sql, guard }: StoreParts): Store["readings"] {
  /** What no check can see: that an empty table once had rows, and a run that `record` said failed. */
  async function recall(entries: readonly Entry[]): Promise<void> {
    const stored = await selectReadings(
      sql,
      entries.map((entry) => ({ entry })),
    );
    entries.forEach((entry, at) => {
      entry.hasHadRows ||= stored[at]?.hasHadRows ?? false;
      entry.recordedFailureMs = stored[at]?.failedAtMs ?? null;
    });
  }

  return {
    async divide(entries, { check }) {
      await guard.briefly(() => inParts(entries, recall), PATIENCE_MS);
      check(entries);
    },
    pull: async () => {},
    save: async () => {},
    recordRun: async () => {},
    flushed: async () => {},
  };
}
