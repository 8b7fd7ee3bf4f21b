import type { Status } from "../core/shared.js";
import {
  parseConfig,
  type FreshnessOptions,
  type Settings,
  type StoreUse,
} from "./config/config.js";
import { ConfigError, fix } from "./config/options.js";
import type { Source } from "./config/source.js";
import { createReport, type Report } from "./errors.js";
import { createChecker } from "./probe/checker.js";
import { createLogs } from "./probe/log.js";
import { assess, statusOf } from "./registry/assess.js";
import type { Assessment } from "./registry/assessment.js";
import { createChecks, type Checks } from "./registry/checks.js";
import type { Entry } from "./registry/entry.js";
import { Registry } from "./registry/registry.js";
import { select, type Scope, type Selected, type Selection } from "./registry/scope.js";
import type { Sla } from "./sla/sla.js";
import { createStore, type Store } from "./store/index.js";

/** The inside of an instance, for the server alone. Other packages see it through observer.ts. */
export interface Runtime extends Checks {
  settings: Settings;
  registry: Registry;
  store: Store | undefined;
  report: Report;
  /** Replaces the sources and dashboards with those of new options. Bad options change nothing. */
  define(options: FreshnessOptions): void;
  /** Creates the logs that these sources are read from, where they are missing. */
  createLogs(sources: Iterable<Source>): Promise<void>;
  select(scope?: Scope): Selection;
  /** An entry under one of its source's `slas`. By default, as an operator sees it. */
  assess(entry: Entry, sla: Sla, nowMs: number, isForTenant?: boolean): Assessment;
  /** An item of a selection, whether or not it has an entry. */
  assessItem(item: Selected, nowMs: number, isForTenant?: boolean): Assessment;
  /** `refresh` of some entries and of the notices. Undefined where all of them are current. */
  refreshAll(entries: readonly Entry[], nowMs: number): Promise<unknown> | undefined;
  /** The `status` of `assess`, at less cost. */
  statusOf(entry: Entry, sla: Sla, nowMs: number): Status;
}

/**
 * A registered symbol, since a bundler may give a route and a loader separate copies of this file.
 * Its number goes up when a release changes `Runtime`, so that another release's instance is refused.
 */
export const RUNTIME = Symbol.for("freshness-kit.runtime.3");

export function runtimeOf(freshness: object): Runtime {
  const runtime = (freshness as { [RUNTIME]?: Runtime } | undefined)?.[RUNTIME];
  if (runtime) return runtime;
  const advice = fix("pass what createFreshness returned, in the same release of freshness-kit");
  throw new ConfigError(["freshness"], advice({ input: freshness }));
}

/** For what cannot do without a store. `kept` says what that is, such as "history is". */
export function storeOf({ store }: Pick<Runtime, "store">, kept = "history is"): Store {
  if (store) return store;
  const advice = `is missing; ${kept} kept in a store, such as postgres(pool) or sqlite(db)`;
  throw new ConfigError(["store"], advice);
}

export function createRuntime(options: unknown, storeUse: StoreUse): Runtime {
  const { settings, definitions } = parseConfig(options, storeUse);
  const report = createReport(settings.onError);
  const registry = new Registry(definitions, settings.now);
  const store = settings.store && createStore(settings.store, { settings, registry, report });
  const runtime: Runtime = {
    ...createChecks({ registry, checker: createChecker(settings), store, settings, report }),
    settings,
    registry,
    store,
    report,
    statusOf,
    define: (next) => registry.define(parseConfig(next).definitions),
    createLogs: (sources) => createLogs(sources, settings),
    select: (scope) => select(registry, scope),
    assess(entry, sla, nowMs, isForTenant = false) {
      const notice = store?.notices.of(entry, nowMs)?.notice ?? null;
      return assess(entry, sla, nowMs, { sources: registry.sources, notice, isForTenant });
    },
    assessItem: (item, nowMs, isForTenant) =>
      item.kind === "entry"
        ? runtime.assess(item.entry, item.sla, nowMs, isForTenant)
        : item.assessment,
    refreshAll(entries, nowMs) {
      const pending: Promise<unknown>[] = [];
      for (const entry of entries) {
        const checked = runtime.refresh(entry, nowMs);
        if (checked) pending.push(checked);
      }
      const noticed = store?.notices.refresh(nowMs);
      if (noticed) pending.push(noticed);
      return pending.length > 1 ? Promise.all(pending) : pending[0];
    },
  };
  return runtime;
}
