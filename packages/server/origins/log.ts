import * as v from "valibot";
import { MAX_DRIFT_MS } from "../../core/shared.js";
import type { Settings } from "../config/config.js";
import { quoteTable, type Database, type LogWriter } from "../database.js";
import { ConfigError, fix, parseOptions, show, strictOptions } from "../config/options.js";
import { queriesOf } from "./gate.js";
import type { LogOrigin, Source } from "../config/source.js";
import type { TimestampInput } from "../config/source-options.js";
import { despiteRaces } from "../store/schema.js";
import { readTimestamp } from "../time/timestamp.js";
import { toOffsetIso } from "../time/zone.js";

function writerOf(database: Database): LogWriter {
  if (database.log) return database.log;
  throw new Error(`the ${database.engine} engine cannot write the log; write it from the pipeline`);
}

/** Checks a load's options and, for a source in the log, writes its row. */
export async function recordLoad(
  source: Source,
  _tenant: string | null,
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
  const read = readTimestamp(asOf, timeZone, nowMs);
  if ("reason" in read) {
    const advice =
      read.reason === "future-timestamp"
        ? "is in the future; check its time zone"
        : 'is not a time; try "2026-06-15T12:00:00Z"';
    throw new ConfigError(
      ["asOf"],
      `${show(asOf instanceof Date ? asOf.toJSON() : asOf)} ${advice}`,
    );
  }
  if (origin.kind !== "log") return;

  const { database, table, value: name } = origin;
  await writerOf(database).upsert(
    queriesOf(database, config.timeoutMs),
    quoteTable(database, table),
    {
      name,
      asOf: toOffsetIso(read.asOfMs, timeZone),
      loadedAt: toOffsetIso(nowMs, timeZone),
      // A stored time in the future is a mistake, which the next good load repairs.
      keepUntil: replace ? null : toOffsetIso(nowMs + MAX_DRIFT_MS, timeZone),
    },
  );
}

export async function createLogs(
  sources: Iterable<Source>,
  { timeoutMs }: Settings,
): Promise<void> {
  const logs = new Map<Database, LogOrigin>();
  for (const { origin } of sources) {
    if (origin.kind === "log") logs.set(origin.database, origin);
  }
  for (const { database, table } of logs.values()) {
    const run = queriesOf(database, timeoutMs);
    const name = quoteTable(database, table);
    // A look first, since even CREATE IF NOT EXISTS needs a right that a reader's role lacks.
    await run(`SELECT table_name FROM ${name} WHERE 1 = 0`).catch((error: unknown) => {
      if (database.classify(error) !== "not-found") throw error;
      return despiteRaces(() => writerOf(database).create(run, name));
    });
  }
}
