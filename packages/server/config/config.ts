import * as v from "valibot";
import { DAY_MS, type Duration } from "../../core/shared.js";
import type { Database } from "../database.js";
import type { OnError } from "../errors.js";
import {
  callback,
  ConfigError,
  duration,
  fix,
  isRecord,
  notASource,
  parseOptions,
  show,
  strictOptions,
  type OptionPath,
} from "./options.js";
import { createSlaParser, type Sla, type SlaOption } from "../sla/sla.js";
import {
  databaseOption,
  ID_RULE,
  isId,
  parseSource,
  tableOption,
  type Source,
  type SourceDefaults,
  type SourceOptions,
} from "./source.js";

/** A list of source ids, or ids with this dashboard's own SLA for each (`true` keeps the source's). */
export type DashboardOptions<SourceId extends string = string> =
  readonly SourceId[] | { [Id in SourceId]?: SlaOption | true };

export interface FreshnessOptions<
  SourceId extends string = string,
  DashboardId extends string = string,
> {
  sources: Record<SourceId, SourceOptions>;
  dashboards?: Record<DashboardId, DashboardOptions<NoInfer<SourceId>>>;
  /** Where sources live unless they name their own, such as `postgres(pool)`. */
  database?: Database;
  /** `postgres(pool)` or `sqlite(db)`: keeps readings and history, and shares them. */
  store?: Database;
  /** Default: `"freshness_log"`. */
  logTable?: string | readonly string[];
  /** How long a reading is reused. Default: `"15s"`. */
  cacheTtl?: Duration;
  /** How long `load` waits for a check. Default: `"1s"`. */
  wait?: Duration;
  /** When a check is cancelled. Default: `"30s"`. */
  timeout?: Duration;
  /** How long the store keeps history. Default: `"90d"`. */
  retention?: Duration;
  /** Epoch milliseconds: the only clock for judgement and cache age. Default: `Date.now`. */
  now?: () => number;
  /** Default: one `console.error` line when a problem begins. */
  onError?: OnError;
}

export interface Config {
  sources: Map<string, Source>;
  /** Each dashboard's sources, with the SLA that it holds them to. */
  dashboards: Map<string, Map<Source, Sla>>;
  store: Database | undefined;
  waitMs: number;
  timeoutMs: number;
  retentionMs: number;
  now: () => number;
  onError: OnError | undefined;
}

export const MAX_SOURCES = 50_000;

export function timerOption(options?: { allowZero: boolean }): v.GenericSchema<unknown, number> {
  return v.pipe(duration(options), v.maxValue(DAY_MS, 'is over a day; try "30s"'));
}

export const storeOption = v.pipe(
  databaseOption,
  v.check(
    (store) => store.transact !== undefined,
    ({ input }) => `${input.engine} cannot be a store; use postgres(pool) or sqlite(db)`,
  ),
);

const table = (example: string): v.GenericSchema<unknown, Record<string, unknown>> =>
  v.custom<Record<string, unknown>>(isRecord, fix(`give an object such as ${example}`));

const SOURCES_EXAMPLE = '{ orders: { sla: "2h" } }';

const optionsSchema = strictOptions(
  {
    sources: table(SOURCES_EXAMPLE),
    dashboards: v.optional(table('{ sales: ["orders"] }'), {}),
    database: v.optional(databaseOption),
    store: v.optional(storeOption),
    logTable: v.optional(tableOption, "freshness_log"),
    cacheTtl: v.optional(duration({ allowZero: true }), "15s"),
    wait: v.optional(timerOption({ allowZero: true }), "1s"),
    timeout: v.optional(timerOption(), "30s"),
    retention: v.optional(duration(), "90d"),
    now: v.optional(callback<() => number>("give a function that returns epoch milliseconds")),
    onError: v.optional(callback<OnError>("give a function")),
  },
  { sources: `give an object such as ${SOURCES_EXAMPLE}` },
);

function parseEach<T>(
  key: string,
  options: Record<string, unknown>,
  parse: (id: string, option: unknown) => T,
): Map<string, T> {
  const ids = Object.keys(options);
  if (ids.length > MAX_SOURCES) {
    throw new ConfigError([key], `has ${ids.length} entries; the limit is ${MAX_SOURCES}`);
  }
  return new Map(
    ids.map((id) => {
      if (!isId(id)) throw new ConfigError([key, id], `${show(id)} cannot be an id; ${ID_RULE}`);
      return [id, parse(id, options[id])];
    }),
  );
}

function parseDashboard(
  path: OptionPath,
  option: unknown,
  sources: Map<string, Source>,
  { parseSla }: SourceDefaults,
): Map<Source, Sla> {
  if (!Array.isArray(option) && !isRecord(option)) {
    const advice = fix('list its sources, such as ["orders"] or { orders: "15m" }');
    throw new ConfigError(path, advice({ input: option }));
  }
  const members = new Map<Source, Sla>();
  for (const [key, value] of Object.entries(option)) {
    const [id, sla, at] = Array.isArray(option) ? [value, true, Number(key)] : [key, value, key];
    const source = sources.get(id as string);
    if (!source) throw notASource([...path, at], id, sources.keys());
    members.set(source, sla === true ? source.sla : parseSla(sla, [...path, at]));
  }
  return members;
}

export function parseConfig(input: unknown): Config {
  const options = parseOptions(optionsSchema, input);
  const now = options.now ?? (() => Date.now());
  if (!Number.isFinite(now())) {
    throw new ConfigError(["now"], `returned ${show(now())}; return epoch milliseconds`);
  }
  const defaults: SourceDefaults = {
    database: options.database,
    logTable: options.logTable,
    cacheTtlMs: options.cacheTtl,
    parseSla: createSlaParser(),
  };
  const sources = parseEach("sources", options.sources, (id, option) =>
    parseSource(id, option, defaults),
  );
  return {
    sources,
    dashboards: parseEach("dashboards", options.dashboards, (id, option) =>
      parseDashboard(["dashboards", id], option, sources, defaults),
    ),
    store: options.store,
    waitMs: options.wait,
    timeoutMs: options.timeout,
    retentionMs: options.retention,
    now: () => Math.floor(now()),
    onError: options.onError,
  };
}
