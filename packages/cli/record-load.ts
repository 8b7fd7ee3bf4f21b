import type { SourceFreshness } from "../core/shared.js";
import {
  ConfigError,
  createLogs,
  runtimeOf,
  type Freshness,
  type RecordOptions,
} from "../server/shared.js";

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
