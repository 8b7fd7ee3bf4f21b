// What the monitor, insights and the command line may see of an instance. Not public.
import type { Status } from "../core/shared.js";
import type { Definitions, Settings } from "./config/config.js";
import type { Source } from "./config/source.js";
import type { Report } from "./errors.js";
import type { Assessment } from "./registry/assessment.js";
import type { Entry } from "./registry/entry.js";
import type { Change } from "./registry/registry.js";
import type { Scope, Selected, Selection } from "./registry/scope.js";
import { runtimeOf, type Runtime } from "./runtime.js";
import type { Sla } from "./sla/sla.js";
import type { Store } from "./store/index.js";

export { storeOf } from "./runtime.js";
export { type Annotations, NO_ANNOTATIONS } from "./config/annotations.js";
export { type Source, definitionOf } from "./config/source.js";
export { type Diagnosis, diagnose, explain, isFailure } from "./problems.js";
export { withoutEntry } from "./registry/assess.js";
export type { Assessment } from "./registry/assessment.js";
export type { Entry } from "./registry/entry.js";
export type { Selected } from "./registry/scope.js";
export { limitText } from "../core/shared.js";
export type { Sla } from "./sla/sla.js";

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

export interface Observer
  extends Readonly<Definitions>, Readonly<Pick<Settings, "name" | "now" | "waitMs" | "timeoutMs">> {
  readonly store: Store | undefined;
  readonly report: Report;
  select(scope?: Scope): Selection;
  /** A shared source has one entry for all; a per-tenant one has none without a tenant. */
  entryOf(source: Source, tenant: string | null): Entry | undefined;
  /** A shared source's one entry, or those of the known tenants that are in use. */
  entriesOf(source: Source): Entry[];
  /** False once a reload has replaced or removed it. */
  isDefined(source: Source): boolean;
  /** Keeps the entries of these tenants, until a later list leaves them out. */
  listTenants(tenants: readonly string[]): void;
  /** Checks an entry if that is due. Undefined where its reading is current. Never rejects. */
  refresh(entry: Entry): Promise<unknown> | undefined;
  /** `refresh`, also where its reading is current. */
  recheck(entry: Entry): Promise<unknown> | undefined;
  /** `refresh` of some entries and of the notices. */
  refreshAll(entries: readonly Entry[], nowMs: number): Promise<unknown> | undefined;
  /** An entry under one of its source's `slas`, as an operator sees it. */
  assess(entry: Entry, sla: Sla, nowMs: number): Assessment;
  /** An item of a selection, whether or not it has an entry. */
  assessItem(item: Selected, nowMs: number): Assessment;
  /** The `status` of `assess`, at less cost. */
  statusOf(entry: Entry, sla: Sla, nowMs: number): Status;
  subscribe(listener: (change: Change) => void): () => void;
  /** How the notifiers of the instance's monitor are doing, for metrics and the status page. */
  deliveries(): DeliveryHealth[];
  /** The monitor's side of `deliveries`. */
  offerDeliveries(health: () => DeliveryHealth[]): void;
}

function createObserver(runtime: Runtime): Observer {
  const { registry, store, report } = runtime;
  const { name, now, waitMs, timeoutMs } = runtime.settings;
  let deliveries = (): DeliveryHealth[] => [];
  return {
    name,
    now,
    waitMs,
    timeoutMs,
    store,
    report,
    get sources() {
      return registry.sources;
    },
    get dashboards() {
      return registry.dashboards;
    },
    select: (scope) => runtime.select(scope),
    entryOf: (source, tenant) => registry.entryOf(source, tenant),
    entriesOf: (source) => registry.entriesOf(source),
    isDefined: (source) => registry.isDefined(source),
    listTenants: (tenants) => registry.listTenants(tenants),
    refresh: (entry) => runtime.refresh(entry),
    recheck(entry) {
      entry.expire();
      return runtime.refresh(entry);
    },
    refreshAll: (entries, nowMs) => runtime.refreshAll(entries, nowMs),
    assess: (entry, sla, nowMs) => runtime.assess(entry, sla, nowMs),
    assessItem: (item, nowMs) => runtime.assessItem(item, nowMs),
    statusOf: (entry, sla, nowMs) => runtime.statusOf(entry, sla, nowMs),
    subscribe: (listener) => registry.subscribe(listener),
    deliveries: () => deliveries(),
    offerDeliveries: (health) => void (deliveries = health),
  };
}

/** Registered, so that every bundle's copy of this file finds an instance's one observer. */
const OBSERVER = Symbol.for("freshness-kit.observer");

export function observe(freshness: object): Observer {
  const runtime: Runtime & { [OBSERVER]?: Observer } = runtimeOf(freshness);
  return (runtime[OBSERVER] ??= createObserver(runtime));
}
