import { kept } from "../../../core/shared.js";
import { diagnose } from "../../problems.js";
import type { Read, ReadResult } from "../../config/source-options.js";
import { identify, parseResults } from "./artifact.js";

/** Gives dbt's parsed `sources.json`, or the `freshness.json` of dbt 2. */
export type LoadResults = () => unknown;

const MISSING = diagnose("no-record", {
  meaning: "The last check of the data has no result for this source.",
  fix: "In dbt's last freshness run its check failed, was not selected, or is not one that dbt makes.",
});
const FAILED = diagnose("query-failed", { fix: "See the log of dbt's last freshness run." });

type Lookup = (uniqueId: string) => ReadResult;

async function index(load: LoadResults): Promise<Lookup> {
  const artifact = await load();
  const kind = identify(artifact);
  if (kind !== "sources.json" && kind !== "freshness.json") {
    const fix = `dbt's results are ${kind}. Give the parsed target/sources.json, which "dbt source freshness" writes.`;
    return () => ({ problem: diagnose("query-failed", { fix }) });
  }
  const byId = new Map(parseResults(artifact).results.map((result) => [result.unique_id, result]));
  return (uniqueId) => {
    const result = byId.get(uniqueId);
    if (!result) return { problem: MISSING };
    if (!result.max_loaded_at) return { problem: FAILED };
    return { asOf: result.max_loaded_at, measuredAt: result.snapshotted_at };
  };
}

/** Makes the `read` of each node. Sources that are due together load the file once. */
export function createResultReader(load: LoadResults): (uniqueId: string) => Read {
  // Checks that start together share their signal.
  const loads = new WeakMap<AbortSignal, Promise<Lookup>>();
  return (uniqueId) => {
    const read: Read = async ({ signal }) => {
      const lookup = await kept(loads, signal, () => index(load));
      return lookup(uniqueId);
    };
    // As JSON it is its node, so that two imports can be compared.
    return Object.assign(read, { toJSON: () => uniqueId });
  };
}
