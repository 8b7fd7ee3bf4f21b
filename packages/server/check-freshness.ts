import * as v from "valibot";
import { MINUTE_MS } from "../core/shared.js";
import { ONE_SHOT_NAME, storeOption } from "./config/config.js";
import { quoteTable, type Database } from "./database.js";
import { createReport, describeError } from "./errors.js";
import { createInstance } from "./freshness.js";
import { fix, parseOptions, strictOptions, text, trueOrFalse } from "./config/options.js";
import { queriesOf } from "./probe/gate.js";
import { runtimeOf } from "./runtime.js";
import { databaseOption, givenZoneOption, tableOption } from "./config/source-options.js";
import { toId } from "./config/ids.js";

export interface FreshnessRule {
  tableName: string;
  /** Default: `"updated_at"`. */
  timestampColumn?: string;
  toleranceMinutes: number;
  /** The zone of values that carry none. Default: UTC, where the server is in UTC. */
  timeZone?: string;
  /** Also counts the rows, which scans the table. */
  countRows?: boolean;
  // The rest of a FreshGuard monitoring rule, accepted so that one can be passed as it is.
  id?: string;
  name?: string;
  sourceId?: string;
  ruleType?: string;
  checkIntervalMinutes?: number;
  isActive?: boolean;
  createdAt?: Date | string;
  updatedAt?: Date | string;
}

export interface CheckResult {
  /** `alert` past the tolerance or for an empty table; `failed` where there is no reading. */
  status: "ok" | "alert" | "failed";
  /** Whole minutes since the newest record; null without one. */
  lagMinutes: number | null;
  /** Only with `countRows: true`. */
  rowCount?: number;
  /** Why there is no reading. */
  error?: string;
}

const ignored = v.optional(v.unknown());
const TOLERANCE = "give the limit in minutes, such as 60";

const ruleSchema = strictOptions(
  {
    tableName: tableOption,
    timestampColumn: v.nullish(text('name a column such as "updated_at"'), "updated_at"),
    toleranceMinutes: v.custom<number>(
      (minutes) => typeof minutes === "number" && minutes >= 0.001 && minutes <= 5_000_000,
      fix(TOLERANCE),
    ),
    timeZone: givenZoneOption,
    countRows: v.optional(trueOrFalse),
    id: ignored,
    name: ignored,
    sourceId: ignored,
    ruleType: ignored,
    checkIntervalMinutes: ignored,
    isActive: ignored,
    createdAt: ignored,
    updatedAt: ignored,
  },
  { tableName: 'name a table such as "orders"', toleranceMinutes: TOLERANCE },
);

/**
 * One check of one table, for scripts and cron jobs. With a store it also records history, under
 * the table's name in an app called `checkFreshness`,
 * and creates the store's tables if need be. It deletes nothing.
 * Only a bad rule rejects.
 *
 * @example await checkFreshness(postgres(pool), { tableName: "orders", toleranceMinutes: 60 })
 */
export async function checkFreshness(
  database: Database,
  rule: FreshnessRule,
  store?: Database,
): Promise<CheckResult> {
  parseOptions(databaseOption, database, ["database"]);
  parseOptions(v.optional(storeOption), store, ["store"]);
  const parsed = parseOptions(ruleSchema, rule, ["rule"]);
  const { tableName: table, timestampColumn: column, timeZone, toleranceMinutes } = parsed;
  const id = toId(table.join("."));
  const sla = { warnAfter: `${toleranceMinutes}m`, staleAfter: null };
  const log = createReport();
  let error: string | undefined;
  const freshness = createInstance(
    {
      name: ONE_SHOT_NAME,
      database,
      store,
      sources: { [id]: { sla, table, column, timeZone } },
      onError({ message }, { source }) {
        if (source === null) log(message);
        else error = message;
      },
    },
    "one-shot",
  );
  const { now, timeoutMs } = runtimeOf(freshness).settings;
  if (store) await freshness.setup().catch((cause: unknown) => log(describeError(cause)));

  const { status, asOf, problem } = await freshness.measure(id);
  if (problem && problem.reason !== "no-rows") {
    return { status: "failed", lagMinutes: null, error: error ?? problem.meaning };
  }
  const result: CheckResult = {
    status: status === "fresh" ? "ok" : "alert",
    lagMinutes:
      asOf === null ? null : Math.max(0, Math.floor((now() - Date.parse(asOf)) / MINUTE_MS)),
    ...(problem && { error: problem.meaning }),
  };
  if (!parsed.countRows) return result;
  try {
    const count = `SELECT count(*) FROM ${quoteTable(database, table)}`;
    const [row] = await queriesOf(database, timeoutMs)(count);
    return { ...result, rowCount: Number(row?.[0]) };
  } catch (cause) {
    return { ...result, status: "failed", error: `Counting rows failed: ${describeError(cause)}` };
  }
}
