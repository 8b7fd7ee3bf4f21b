import * as v from "valibot";
import {
  rollUpVerdicts,
  type Duration,
  type FreshnessSnapshot,
  type SourceFreshness,
} from "../core/shared.js";
import { createCache, type Check } from "./registry/cache.js";
import { parseConfig, timerOption, type FreshnessOptions } from "./config/config.js";
import { createReport, describeError } from "./errors.js";
import { createLogs, recordLoad, type RecordOptions } from "./origins/log.js";
import { ConfigError, notASource, parseOptions, show, strictOptions } from "./config/options.js";
import { createChecker } from "./origins/checker.js";
import { diagnose } from "./problems.js";
import { RUNTIME, type Runtime } from "./runtime.js";
import { createScopes, type Scope, type Selection } from "./registry/scope.js";
import type { Slot } from "./registry/slot.js";
import { migrate } from "./store/schema.js";
import { createSharing } from "./store/sharing.js";
import { createStore } from "./store/store.js";
import { inForeground, waitFor } from "./timers.js";
import { notConfigured } from "./registry/view.js";

export interface LoadOptions {
  /** Overrides `wait` for this call; a script can give it the whole `timeout`. */
  wait?: Duration;
}

/** A literal must be a configured id. Any `string` will do, since an id that is not one is `unknown`. */
type Asked<Given extends string, Id extends string> = string extends Given ? Given : Id;

export interface Freshness<SourceId extends string = string, DashboardId extends string = string> {
  /** The cached snapshot. Never rejects because of a database. */
  load<S extends string = SourceId, D extends string = DashboardId>(
    scope?: Scope<Asked<S, SourceId>, Asked<D, DashboardId>>,
    options?: LoadOptions,
  ): Promise<FreshnessSnapshot>;
  /** Always a new reading, which also updates the cache and the store. */
  measure<S extends string = SourceId>(id: Asked<S, SourceId>): Promise<SourceFreshness>;
  /** A snapshot from cached and stored readings only. Never touches a source. */
  peek<S extends string = SourceId, D extends string = DashboardId>(
    scope?: Scope<Asked<S, SourceId>, Asked<D, DashboardId>>,
  ): Promise<FreshnessSnapshot>;
  /** A pipeline's last step: writes the log, or measures a probed source. Rejects if a write fails. */
  record(id: SourceId, options?: RecordOptions): Promise<SourceFreshness>;
  /** Creates the log where a source needs it, and the store's tables. Safe to repeat. */
  setup(): Promise<void>;
}

const CHECKING = diagnose("checking");
const loadSchema = strictOptions({ wait: v.optional(timerOption({ allowZero: true })) });

function snapshotOf(
  selection: Selection,
  nowMs: number,
  checks?: Map<Slot, Check>,
): FreshnessSnapshot {
  const judged = selection.items.map((item) => {
    if (!("slot" in item)) return item;
    const last = item.view.at(nowMs);
    const isPending = checks?.get(item.slot)?.isOver === false && !item.slot.isCurrent(nowMs);
    return isPending && last.status !== "fresh" ? item.view.despite(CHECKING, nowMs) : last;
  });
  const { status, worst } = rollUpVerdicts(judged);
  return {
    version: 1,
    now: new Date(nowMs).toISOString(),
    dashboard: selection.dashboard,
    status,
    worst,
    sources: judged.map(({ source }) => source),
  };
}

/** Rejects with an error of our own, since a driver's may hold credentials. */
async function explained(action: string, work: Promise<void>): Promise<void> {
  try {
    await inForeground(work);
  } catch (error) {
    if (error instanceof ConfigError) throw error;
    throw new Error(`${action} failed: ${describeError(error)}`);
  }
}

/**
 * The server side of freshness-kit. It checks its options at once and touches no database until asked.
 *
 * @example
 * const freshness = createFreshness({
 *   database: postgres(pool),
 *   sources: { orders: { sla: "2h", column: "updated_at" } },
 * });
 */
export function createFreshness<SourceId extends string, DashboardId extends string = never>(
  options: FreshnessOptions<SourceId, DashboardId>,
): Freshness<SourceId, DashboardId> {
  const config = parseConfig(options);
  const { now } = config;
  const report = createReport(config.onError);
  const scopes = createScopes(config);
  const store = config.store && createStore(config.store, config.timeoutMs);
  const sharing = store && createSharing(store, config, report);
  const cache = createCache({ checker: createChecker(config), sharing, now, report });

  async function measure(id: string): Promise<SourceFreshness> {
    const member = scopes.members.get(id);
    if (!member) return notConfigured(id).source;
    await inForeground(cache.measure(member.slot));
    return member.view.at(now()).source;
  }

  const freshness: Freshness = {
    measure,

    async load(scope, loadOptions) {
      const selection = scopes.select(scope);
      const waitMs = (loadOptions && parseOptions(loadSchema, loadOptions).wait) ?? config.waitMs;
      const nowMs = now();
      let checks: Map<Slot, Check> | undefined;
      for (const { slot } of selection.members) {
        if (!slot.isCurrent(nowMs)) (checks ??= new Map()).set(slot, cache.refresh(slot));
      }
      if (!checks) return snapshotOf(selection, nowMs);
      await waitFor(Promise.all(Array.from(checks.values(), (check) => check.settled)), waitMs);
      return snapshotOf(selection, now(), checks);
    },

    async peek(scope) {
      const selection = scopes.select(scope);
      const slots = selection.members.map(({ slot }) => slot);
      if (slots.length > 0) await sharing?.pull(slots, Math.max(config.waitMs, 1000));
      return snapshotOf(selection, now());
    },

    async record(id, recordOptions = {}) {
      const source = config.sources.get(id);
      if (!source) throw notASource(["id"], id, config.sources.keys());
      await explained(`record(${show(id)})`, recordLoad(source, recordOptions, config));
      return measure(id);
    },

    async setup() {
      await explained("setup() of the log", createLogs(config));
      if (store) await explained("setup() of the store", migrate(store));
      sharing?.resume();
    },
  };
  const runtime: Runtime = { config, scopes, cache, store, sharing, report };
  return Object.assign(freshness, { [RUNTIME]: runtime });
}
