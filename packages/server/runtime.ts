import {
  parseConfig,
  type FreshnessOptions,
  type Settings,
  type StoreUse,
} from "./config/config.js";
import { ConfigError, fix } from "./config/options.js";
import { createReport, type Report } from "./errors.js";
import { assess, statusOf } from "./registry/assess.js";
import type { Assessment } from "./registry/assessment.js";
import { Checks } from "./registry/checks.js";
import type { Entry } from "./registry/entry.js";
import { Registry } from "./registry/registry.js";
import { select, type Scope, type Selected, type Selection } from "./registry/scope.js";
import type { Sla } from "./sla/sla.js";
import { Store } from "./store/index.js";

/** How one notifier of a running monitor is doing. */
export interface DeliveryHealth {
  /** Its place in the options, such as `owners.data-eng.0`. */
  notifier: string;
  waiting: number;
  /** The age of the oldest alert that waits. */
  oldestWaitingMs: number | null;
  /** Failed attempts since this process began. */
  failures: number;
  isFailing: boolean;
  /** Why it is failing, without a secret. */
  lastError: string | null;
}

/** The inside of an instance: its registry, with its checks and store. Other packages see an `Observer`. */
export class Runtime extends Registry {
  readonly settings: Settings;
  readonly name: Settings["name"];
  readonly waitMs: number;
  readonly timeoutMs: number;
  readonly report: Report;
  readonly store: Store | undefined;
  readonly checks: Checks;
  /** The `status` of `assess`, at less cost. */
  readonly statusOf = statusOf;
  /** How the notifiers of the instance's monitor are doing, for metrics and the status page. */
  deliveries = (): DeliveryHealth[] => [];

  constructor(options: unknown, storeUse: StoreUse) {
    const { settings, definitions } = parseConfig(options, storeUse);
    super(definitions, settings.now);
    this.settings = settings;
    ({ name: this.name, waitMs: this.waitMs, timeoutMs: this.timeoutMs } = settings);
    this.report = createReport(settings.onError);
    const parts = { registry: this, settings, report: this.report };
    this.store = settings.store && new Store(settings.store, parts);
    this.checks = new Checks({ ...parts, store: this.store });
  }

  /** Replaces the sources and dashboards with those of new options. Bad options change nothing. */
  define(options: FreshnessOptions): void {
    this.replace(parseConfig(options).definitions);
  }

  select(scope?: Scope): Selection {
    return select(this, scope);
  }

  /** Checks an entry if that is due. Undefined where its reading is current. Never rejects. */
  refresh(entry: Entry): Promise<unknown> | undefined {
    return this.checks.refresh(entry);
  }

  /** `refresh`, also where its reading is current. */
  recheck(entry: Entry): Promise<unknown> | undefined {
    entry.expire();
    return this.checks.refresh(entry);
  }

  /** `refresh` of some entries and of the notices. */
  refreshAll(entries: readonly Entry[], nowMs: number): Promise<unknown> | undefined {
    const pending: Promise<unknown>[] = [];
    for (const entry of entries) {
      const checked = this.checks.refresh(entry, nowMs);
      if (checked) pending.push(checked);
    }
    const noticed = this.store?.notices.refresh(nowMs);
    if (noticed) pending.push(noticed);
    return pending.length > 1 ? Promise.all(pending) : pending[0];
  }

  /** An entry under one of its source's `slas`. By default, as an operator sees it. */
  assess(entry: Entry, sla: Sla, nowMs: number, isForTenant = false): Assessment {
    const notice = this.store?.notices.of(entry, nowMs)?.notice ?? null;
    return assess(entry, sla, nowMs, { sources: this.sources, notice, isForTenant });
  }

  /** An item of a selection, whether or not it has an entry. */
  assessItem(item: Selected, nowMs: number, isForTenant = false): Assessment {
    if (item.kind !== "entry") return item.assessment;
    return this.assess(item.entry, item.sla, nowMs, isForTenant);
  }

  /** The monitor's side of `deliveries`. */
  offerDeliveries(health: () => DeliveryHealth[]): void {
    this.deliveries = health;
  }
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
