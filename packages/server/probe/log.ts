import { MAX_DRIFT_MS } from "../../core/shared.js";
import type { Settings } from "../config/config.js";
import { quoteTable, type Database, type LogWriter, type TableName } from "../database.js";
import { ConfigError, show } from "../config/options.js";
import type { Source } from "../config/source.js";
import { despiteRaces } from "../store/sql.js";
import { parseTimestamp } from "../time/timestamp.js";
import { toOffsetIso } from "../time/zone.js";
import { queriesOf } from "./gate.js";
import { databaseFor } from "./location.js";

function writerOf({ engine, log }: Database, hasTenantRows: boolean): LogWriter {
  if (log && (!hasTenantRows || log.createForTenants)) return log;
  throw new Error(`the ${engine} engine cannot write the log; write it from the pipeline`);
}

/** Checks a load's options and, for a source in the log, writes its row. */
export async function recordLoad(
  source: Source,
  tenant: string | null,
  { asOf, replace }: { asOf?: unknown; replace: boolean },
  config: Settings,
): Promise<void> {
  const { origin } = source;
  const timeZone = source.timeZone ?? "UTC";
  if (asOf === undefined) {
    if (origin.kind !== "log") return;
    throw new ConfigError(["asOf"], "is missing; give the time of this load's newest record");
  }
  const nowMs = config.now();
  const read = parseTimestamp(asOf, timeZone);
  const isFuture =
    "reason" in read ? read.reason === "future-timestamp" : read.asOfMs - nowMs > MAX_DRIFT_MS;
  if (isFuture || "reason" in read) {
    const advice = isFuture
      ? "is in the future; check its time zone"
      : 'is not a time; try "2026-06-15T12:00:00Z"';
    throw new ConfigError(
      ["asOf"],
      `${show(asOf instanceof Date ? asOf.toJSON() : asOf)} ${advice}`,
    );
  }
  if (origin.kind !== "log") return;

  const { table, value: name, hasTenantRows } = origin;
  const database = await databaseFor(origin.database, tenant);
  // `setup` knows no tenants, so it cannot reach their databases.
  if (typeof origin.database === "function") await createLog(database, origin, config.timeoutMs);
  await writerOf(database, hasTenantRows).upsert(
    queriesOf(database, config.timeoutMs),
    quoteTable(database, table),
    {
      name,
      tenant: hasTenantRows && tenant !== null ? tenant : undefined,
      asOf: toOffsetIso(read.asOfMs, timeZone),
      loadedAt: toOffsetIso(nowMs, timeZone),
      // A stored time in the future is a mistake, which the next good load repairs.
      keepUntil: replace ? null : toOffsetIso(nowMs + MAX_DRIFT_MS, timeZone),
    },
  );
}

async function createLog(
  database: Database,
  { table, hasTenantRows }: { table: TableName; hasTenantRows: boolean },
  timeoutMs: number,
): Promise<void> {
  const run = queriesOf(database, timeoutMs);
  const name = quoteTable(database, table);
  // A look first, since even CREATE IF NOT EXISTS needs a right that a reader's role lacks.
  await run(`SELECT table_name FROM ${name} WHERE 1 = 0`).catch((error: unknown) => {
    // An error that came through `sqlEngine` may have lost its code.
    if (!["not-found", "query-failed"].includes(database.classify(error))) throw error;
    const writer = writerOf(database, hasTenantRows);
    return despiteRaces(async () =>
      hasTenantRows ? writer.createForTenants?.(run, name) : writer.create(run, name),
    );
  });
}

export async function createLogs(
  sources: Iterable<Source>,
  { timeoutMs }: Settings,
): Promise<void> {
  const done = { shared: new Set<Database>(), ofTenants: new Set<Database>() };
  for (const { origin } of sources) {
    if (origin.kind !== "log" || typeof origin.database === "function") continue;
    const databases = origin.hasTenantRows ? done.ofTenants : done.shared;
    if (databases.has(origin.database)) continue;
    databases.add(origin.database);
    await createLog(origin.database, origin, timeoutMs);
  }
}
