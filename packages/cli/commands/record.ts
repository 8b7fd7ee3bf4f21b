import { formatAge, isCalm, type SourceFreshness } from "../../core/shared.js";
import { waitFor } from "../../server/timers.js";
import { withProject } from "../config/project.js";
import { NEED_A_STORE } from "../config/store.js";
import { periodText } from "../wording.js";
import { recordCreatingLog } from "../record-load.js";
import { markOf } from "../terminal/status-mark.js";
import type { Context } from "../terminal/terminal.js";
import { noteOf } from "./causes.js";
import { asFlagError } from "./flag-error.js";
import { requireOneSource } from "./scope.js";

export interface RecordFlags {
  config?: string;
  tenant?: string;
  asOf?: string;
  replace?: boolean;
  failed?: boolean;
  json?: boolean;
}

const STORE_PATIENCE_MS = 3000;

function describe(source: SourceFreshness, nowMs: number): string {
  const { id, asOf, problem } = source;
  const causes = noteOf(source, nowMs);
  if (problem || !asOf) return `${id}: ${causes}`;
  const age = formatAge(Math.max(0, nowMs - Date.parse(asOf)));
  return `${id}: newest record ${periodText(source) ?? asOf}, ${age}${causes && `. ${causes}`}`;
}

/** A backfill of old data is a success; a load that left no reading is not. */
function hasLeftReading({ asOf, problem }: SourceFreshness): boolean {
  if (!problem) return true;
  return asOf !== null && (isCalm(problem) || problem.reason === "upstream-unknown");
}

export function record(context: Context, id: string, flags: RecordFlags): Promise<number> {
  const { terminal } = context;
  const { tenant, replace, failed } = flags;
  return withProject(context, { ...flags, store: "existing" }, async ({ freshness, observer }) => {
    requireOneSource(observer, "record", id);
    const { store } = observer;
    if (failed && !store) throw new Error(`failed runs ${NEED_A_STORE}`);
    // A pipeline may run before serve ever has. A store that fails is reported by the record itself.
    const settingUp = store?.setup().catch(() => {});
    if (settingUp) await waitFor(settingUp, STORE_PATIENCE_MS);
    if (flags.asOf !== undefined && observer.sources.get(id)?.origin.kind !== "log") {
      terminal.warn(`${id} is read from its table, so --as-of is not used`);
    }
    const asOf = flags.asOf?.toLowerCase() === "now" ? new Date(observer.now()) : flags.asOf;
    const load = { asOf, replace, tenant, failed };
    const reading = await recordCreatingLog(freshness, id, load).catch((error: unknown) => {
      throw asFlagError(error, `the ${failed ? "failure" : "load"} of ${id} was not recorded`);
    });
    if (flags.json) terminal.printJson(reading);
    else terminal.print(markOf(reading), `  ${describe(reading, observer.now())}`);
    return failed || hasLeftReading(reading) ? 0 : 1;
  });
}
