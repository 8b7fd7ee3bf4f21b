import type { SourceFreshness } from "../core/shared.js";
import { ConfigError } from "../server/config/options.js";
import { createLog, type RecordOptions } from "../server/host.js";
import type { Freshness } from "../server/index.js";
import { observe } from "../server/observer.js";

/** `record`, for users who have no app to call `setup()`: the first load creates the log. */
export async function recordCreatingLog(
  freshness: Freshness,
  id: string,
  options?: RecordOptions,
): Promise<SourceFreshness> {
  try {
    return await freshness.record(id, options);
  } catch (error) {
    const source = observe(freshness).sources.get(id);
    if (!source || options?.failed || error instanceof ConfigError) throw error;
    await createLog(freshness, source);
    return freshness.record(id, options);
  }
}
