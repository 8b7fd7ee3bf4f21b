import { formatAge, type SourceFreshness } from "../../core/shared.js";
import { ConfigError, describeError, runtimeOf, waitFor } from "../../server/shared.js";
import { withProject } from "../config/project.js";
import { UsageError } from "../host.js";
import { recordCreatingLog } from "../record-load.js";
import type { Context } from "../terminal/terminal.js";
import { STATUS_MARKS } from "../terminal/text.js";
import { scopeOf } from "./scope.js";

export interface RecordFlags {
  config?: string;
  asOf?: string;
  replace?: boolean;
  json?: boolean;
}

const STORE_PATIENCE_MS = 3000;

function describe({ id, asOf, asOfDay, problem }: SourceFreshness, nowMs: number): string {
  if (problem || !asOf) return `${id}: ${problem?.meaning}`;
  return `${id}: newest record ${asOfDay ?? asOf}, ${formatAge(Math.max(0, nowMs - Date.parse(asOf)))}`;
}

export function record(context: Context, id: string, flags: RecordFlags): Promise<number> {
  const { terminal } = context;
  return withProject(
    context,
    { config: flags.config, store: "existing" },
    async ({ freshness }) => {
      if (id.includes(",")) throw new UsageError("record takes one source; run it once for each");
      scopeOf(freshness, [id]);
      const runtime = runtimeOf(freshness);
      const { store } = runtime;
      const { now } = runtime.settings;
      const { sources } = runtime.registry;
      // A pipeline may run before serve ever has. A store that fails is reported by the record itself.
      if (store)
        await waitFor(
          store.setup().catch(() => {}),
          STORE_PATIENCE_MS,
        );
      if (flags.asOf !== undefined && sources.get(id)?.origin.kind !== "log") {
        terminal.warn(`${id} is read from its table, so --as-of is not used`);
      }
      const asOf = flags.asOf?.toLowerCase() === "now" ? new Date(now()) : flags.asOf;
      const reading = await recordCreatingLog(freshness, runtime, id, {
        asOf,
        replace: flags.replace,
      }).catch((error: unknown) => {
        if (error instanceof ConfigError) throw new UsageError(`--as-of ${error.advice}`);
        throw new Error(`the load of ${id} was not recorded: ${describeError(error)}`);
      });
      const { status } = reading;
      if (flags.json) terminal.printJson(reading);
      else
        terminal.print(
          [`${STATUS_MARKS[status]} ${status}`, status],
          `  ${describe(reading, now())}`,
        );
      // A backfill of old data is a success; a load that left no reading is not.
      return reading.problem ? 1 : 0;
    },
  );
}
