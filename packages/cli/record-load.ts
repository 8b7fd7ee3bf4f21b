import type { SourceFreshness } from "../core/snapshot.js";
import type { Freshness } from "../server/freshness.js";
import { createLogs, type RecordOptions } from "../server/log.js";
import { ConfigError } from "../server/options.js";
import { runtimeOf } from "../server/runtime.js";

/** `record`, for users who have no app to call `setup()`: the first load creates the log. */
export async function recordCreatingLog(
  freshness: Freshness,
  id: string,
  options?: RecordOptions,
): Promise<SourceFreshness> {
  try {
    return await freshness.record(id, options);
  } catch (error) {
    if (error instanceof ConfigError) throw error;
    const { config } = runtimeOf(freshness);
    await createLogs({ ...config, sources: new Map([[id, config.sources.get(id)!]]) });
    return freshness.record(id, options);
  }
}
