import type { SourceFreshness } from "../core/shared.js";
import { ConfigError, type Freshness, type RecordOptions, type Runtime } from "../server/shared.js";

/** `record`, for users who have no app to call `setup()`: the first load creates the log. */
export async function recordCreatingLog(
  freshness: Freshness,
  runtime: Runtime,
  id: string,
  options?: RecordOptions,
): Promise<SourceFreshness> {
  try {
    return await freshness.record(id, options);
  } catch (error) {
    const source = runtime.registry.sources.get(id);
    if (!source || error instanceof ConfigError) throw error;
    await runtime.createLogs([source]);
    return freshness.record(id, options);
  }
}
