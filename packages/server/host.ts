// What the command line needs to run an instance for users who have no app.
import type { FreshnessOptions } from "./config/config.js";
import type { Source } from "./config/source.js";
import type { Freshness } from "./freshness.js";
import { createLogs } from "./probe/log.js";
import { runtimeOf } from "./runtime.js";

export { MAX_SOURCES, OPTION_KEYS } from "./config/config.js";
export { toId } from "./config/ids.js";
export { asImported, cannotRead, isUnreadable } from "./config/imported.js";
export { type DatabaseOption, ORIGIN_KEYS } from "./config/source-options.js";
export { type RecordOptions, createInstance } from "./freshness.js";
export { listTables } from "./importers/comments/discover.js";
export { type DbtImport, type DbtOptions, fromDbt } from "./importers/dbt/index.js";
export { fromWritten } from "./importers/written.js";

/** Replaces the sources and dashboards with those of new options. Bad options change nothing. */
export function redefine(freshness: Freshness, options: FreshnessOptions): void {
  runtimeOf(freshness).define(options);
}

/** Creates the log that a source is read from, where it is missing. */
export function createLog(freshness: Freshness, source: Source): Promise<void> {
  return createLogs([source], runtimeOf(freshness).settings);
}
