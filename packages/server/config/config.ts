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
  keyed,
  parseOptions,
  show,
  sourceNamed,
  strictOptions,
  text,
  type OptionPath,
} from "./options.js";
import { createSlaParser, type Sla, type SlaOption } from "../sla/sla.js";
import { linkDependencies } from "./dependencies.js";
import { ID_RULE, isId } from "./ids.js";
import { standInFor } from "./imported.js";
import {
  databaseOption,
  inheritedOptions,
  type DatabaseOption,
  type SourceOptions,
} from "./source-options.js";
import { parseSource, type Inherited, type Source } from "./source.js";

/** A list of source ids, or ids with this dashboard's own SLA for each (`true` keeps the source's). */
export type DashboardOptions<SourceId extends string = string> =
  readonly SourceId[] | { [Id in SourceId]?: SlaOption | true };

export interface FreshnessOptions<
  SourceId extends string = string,
  DashboardId extends string = string,
> {
  sources: Record<SourceId, SourceOptions<NoInfer<SourceId>>>;
  dashboards?: Record<DashboardId, DashboardOptions<NoInfer<SourceId>>>;
  /** Where sources live unless they name their own, such as `postgres(pool)`. */
  database?: DatabaseOption;
  /** The copies of `database` that charts read. Each is checked, and the oldest decides. */
  replicas?: readonly Database[];
  /** Fills what a source leaves out. */
  defaults?: Pick<SourceOptions, "sla" | "owner" | "timeZone">;
  /** Needed with a `store`. Instances of one name are one app; others share nothing with it. */
  name?: string;
  /** `postgres(pool)` or `sqlite(db)`: keeps readings and history, and shares them. */
  store?: Database;
  /** Default: `"freshness_log"`. */
  logTable?: string | readonly string[];
  /** Default: `"freshness_tenant_log"`, in the schema of `logTable`. */
  tenantLogTable?: string | readonly string[];
  /** How long a reading is reused. Default: 15 seconds, or longer where a check is costly. */
  cacheTtl?: Duration;
  /** How long `load` waits for a check. Default: `"1s"`. */
  wait?: Duration;
  /** When a check is cancelled. Default: `"30s"`. */
  timeout?: Duration;
  /** How long the store keeps history, at least a day. Default: `"90d"`. */
  retention?: Duration;
  /** Epoch milliseconds: the only clock for judgement and cache age. Default: `Date.now`. */
  now?: () => number;
  /** Default: one `console.error` line when a problem begins. */
  onError?: OnError;
}

/** The options that can change while an instance runs. */
export interface Definitions {
  sources: ReadonlyMap<string, Source>;
  /** Each dashboard's sources, with the SLA that it holds them to. */
  dashboards: ReadonlyMap<string, ReadonlyMap<Source, Sla>>;
}

/**
 * What an instance does with its store. A `one-shot` check adds history, and changes nothing
 * else. `read-only` takes only notices and the past from it.
 */
export type StoreUse = "app" | "one-shot" | "read-only";

/** The app that holds the history of all one-shot checks. */
export const ONE_SHOT_NAME = "checkFreshness";

/** The options that are fixed at start-up. */
export interface Settings {
  name: string | null;
  store: Database | undefined;
  storeUse: StoreUse;
  waitMs: number;
  timeoutMs: number;
  retentionMs: number;
  now: () => number;
  onError: OnError | undefined;
}

export const MAX_SOURCES = 50_000;

const NAME_ADVICE =
  'is missing, and a store needs one; add name: "shop", with another name for staging. setup() then moves what this app has stored to that name';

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

const SOURCES_ADVICE = 'give an object such as { orders: { sla: "2h" } }';

const instanceOptions = {
  sources: keyed(SOURCES_ADVICE),
  dashboards: v.optional(keyed('give an object such as { sales: ["orders"] }'), {}),
  ...inheritedOptions,
  name: v.optional(v.pipe(text('name this app, such as "shop"'), v.check(isId, fix(ID_RULE)))),
  store: v.optional(storeOption),
  wait: v.optional(timerOption({ allowZero: true }), "1s"),
  timeout: v.optional(timerOption(), "30s"),
  retention: v.optional(
    v.pipe(
      duration(),
      v.minValue(
        DAY_MS,
        'is under a day; "m" means minutes, so write months as days, such as "365d"',
      ),
    ),
    "90d",
  ),
  now: v.optional(callback<() => number>("give a function that returns epoch milliseconds")),
  onError: v.optional(callback<OnError>("give a function")),
};

const optionsSchema = strictOptions(instanceOptions, { sources: SOURCES_ADVICE });

export const OPTION_KEYS = Object.keys(instanceOptions);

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
  name: string,
  option: unknown,
  sources: ReadonlyMap<string, Source>,
  { parseSla }: Inherited,
): Map<Source, Sla> {
  const path: OptionPath = ["dashboards", name];
  if (!Array.isArray(option) && !isRecord(option)) {
    const advice = fix('list its sources, such as ["orders"] or { orders: "15m" }');
    throw new ConfigError(path, advice({ input: option }));
  }
  const slas = new Map<Source, Sla>();
  for (const [key, value] of Object.entries(option)) {
    const [id, sla, at] = Array.isArray(option) ? [value, true, Number(key)] : [key, value, key];
    const source = sourceNamed(sources, id as string, [...path, at]);
    slas.set(source, sla === true ? source.sla : parseSla(sla, [...path, at]));
  }
  for (const [source, sla] of slas) {
    source.dashboards.push([name, sla]);
    if (!source.slas.includes(sla)) source.slas.push(sla);
  }
  return slas;
}

function parseDefinitions(options: v.InferOutput<typeof optionsSchema>): Definitions {
  if (options.replicas?.length && !options.database) {
    throw new ConfigError(["replicas"], "are copies of database, which is missing; set that too");
  }
  const parseSla = createSlaParser();
  const { sla } = options.defaults;
  const defaultSla = sla === undefined ? undefined : parseSla(sla, ["defaults", "sla"]);
  const inherited = { ...options, defaultSla, parseSla };
  const standIn = (id: string, error: unknown): Source =>
    parseSource(id, standInFor(id, options.sources[id], error), inherited);
  const sources = parseEach("sources", options.sources, (id, option) => {
    try {
      return parseSource(id, option, inherited);
    } catch (error) {
      return standIn(id, error);
    }
  });
  linkDependencies(sources, standIn);
  const dashboards = parseEach("dashboards", options.dashboards, (name, option) =>
    parseDashboard(name, option, sources, inherited),
  );
  return { sources, dashboards };
}

export function parseConfig(
  input: unknown,
  storeUse: StoreUse = "app",
): { settings: Settings; definitions: Definitions } {
  const options = parseOptions(optionsSchema, input);
  if (options.store && options.name === undefined) throw new ConfigError(["name"], NAME_ADVICE);
  const now = options.now ?? (() => Date.now());
  if (!Number.isFinite(now())) {
    throw new ConfigError(["now"], `returned ${show(now())}; return epoch milliseconds`);
  }
  const settings: Settings = {
    name: options.name ?? null,
    store: options.store,
    storeUse,
    waitMs: options.wait,
    timeoutMs: options.timeout,
    retentionMs: options.retention,
    now: () => Math.floor(now()),
    onError: options.onError,
  };
  return { settings, definitions: parseDefinitions(options) };
}
