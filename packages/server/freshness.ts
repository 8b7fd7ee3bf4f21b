import * as v from "valibot";
import {
  rollUpVerdicts,
  type Duration,
  type FreshnessSnapshot,
  type SourceFreshness,
} from "../core/shared.js";
import { timerOption, type FreshnessOptions, type StoreUse } from "./config/config.js";
import { parseNoticeChange, type NoticeAudience, type NoticeOptions } from "./config/notice.js";
import {
  callback,
  ConfigError,
  parseOptions,
  show,
  sourceNamed,
  strictOptions,
  trueOrFalse,
} from "./config/options.js";
import type { TimestampInput } from "./config/source-options.js";
import type { Source } from "./config/source.js";
import { parseTenant, type TenantInput } from "./config/tenant.js";
import { describeError } from "./errors.js";
import { createLogs, recordLoad } from "./probe/log.js";
import { explain } from "./problems.js";
import { isoOf } from "./registry/iso.js";
import type { Scope, Selection } from "./registry/scope.js";
import { Runtime, RUNTIME, storeOf } from "./runtime.js";
import { inForeground, waitFor } from "./timers.js";

/** Keeps work running after its request is answered, on a host that would end it. */
export type WaitUntil = (work: Promise<unknown>) => void;

export interface LoadOptions {
  /** Overrides `wait` for this call; a script can give it the whole `timeout`. */
  wait?: Duration;
  /** Lets a check outlive its request: `(work) => ctx.waitUntil(work)`. */
  waitUntil?: WaitUntil | undefined;
}

export interface MeasureOptions {
  /** Needed for a per-tenant source. */
  tenant?: TenantInput | null | undefined;
}

export interface RecordOptions extends MeasureOptions {
  /** The newest record of this load. Needed for a source in the log; a probed one is measured. */
  asOf?: TimestampInput;
  /** Lets an older `asOf` move the log back. */
  replace?: boolean;
  /** The run failed, and loaded nothing. Readers are told until the next load or sync. Needs a store. */
  failed?: boolean;
}

/** A literal must be a configured id. Any `string` will do, since an id that is not one is `unknown`. */
type Asked<Given extends string, Id extends string> = string extends Given ? Given : Id;

export interface Freshness<SourceId extends string = string, DashboardId extends string = string> {
  /** Never set. It gives `Register` the ids, for the types of browser code. */
  readonly "~ids"?: { source: SourceId; dashboard: DashboardId };
  /** The cached snapshot. Never rejects because of a database. */
  load<S extends string = SourceId, D extends string = DashboardId>(
    scope?: Scope<Asked<S, SourceId>, Asked<D, DashboardId>>,
    options?: LoadOptions,
  ): Promise<FreshnessSnapshot>;
  /**
   * Data with the snapshot that speaks of it. The snapshot is taken first, so it is never newer than
   * the data. Cache the two together, and give the snapshot to the data's tile.
   *
   * @example const { data, snapshot } = await freshness.loadWith({ sources: ["orders"] }, queryRevenue);
   */
  loadWith<Data, S extends string = SourceId, D extends string = DashboardId>(
    scope: Scope<Asked<S, SourceId>, Asked<D, DashboardId>>,
    query: () => Data | PromiseLike<Data>,
    options?: LoadOptions,
  ): Promise<{ data: Data; snapshot: FreshnessSnapshot }>;
  /** Always a new reading, which also updates the cache and the store. */
  measure<S extends string = SourceId>(
    id: Asked<S, SourceId>,
    options?: MeasureOptions,
  ): Promise<SourceFreshness>;
  /** A snapshot from cached and stored readings only. Never reads a source's rows. */
  peek<S extends string = SourceId, D extends string = DashboardId>(
    scope?: Scope<Asked<S, SourceId>, Asked<D, DashboardId>>,
  ): Promise<FreshnessSnapshot>;
  /** A pipeline's last step: writes the log, or measures a probed source. Rejects if a write fails. */
  record(id: SourceId, options?: RecordOptions): Promise<SourceFreshness>;
  /**
   * Tells a source's readers what its owner knows; null ends the notice. Needs a store.
   *
   * @example await freshness.setNotice("payments", { text: "Provider outage. Back by 15:00." })
   * @example await freshness.setNotice("charges", null, { tenant: org.id })
   */
  setNotice(id: SourceId, notice: NoticeOptions | null, audience?: NoticeAudience): Promise<void>;
  /** Creates the logs where a source needs them, and the store's tables. Safe to repeat. */
  setup(): Promise<void>;
}

const NOTICE_WAIT_MS = 3000;

const loadSchema = strictOptions({
  wait: v.optional(timerOption({ allowZero: true })),
  waitUntil: v.optional(
    callback<WaitUntil>("give a function such as (work) => ctx.waitUntil(work)"),
  ),
});
const querySchema = callback(
  "give a function such as () => queryRevenue(), so that it runs after the snapshot is taken",
);
const tenantOption = v.optional(v.custom<MeasureOptions["tenant"]>(() => true));
const measureSchema = strictOptions({ tenant: tenantOption });
const recordSchema = strictOptions({
  tenant: tenantOption,
  asOf: v.optional(v.unknown()),
  replace: v.optional(trueOrFalse, false),
  failed: v.optional(trueOrFalse, false),
});

/** Rejects with an error of our own, since a driver's may hold credentials. */
async function explained(action: string, work: Promise<void>): Promise<void> {
  try {
    await inForeground(work);
  } catch (error) {
    if (error instanceof ConfigError) throw error;
    throw new Error(`${action} failed: ${describeError(error)}`);
  }
}

/** The tenant whose load is recorded. One tenant's load must not change what all of them read. */
function tenantOfLoad(
  { isPerTenant, origin }: Source,
  tenant: unknown,
  failed: boolean,
): string | null {
  if (isPerTenant) return parseTenant(tenant);
  if (tenant == null || (origin.kind !== "log" && !failed)) return null;
  throw new ConfigError(
    ["tenant"],
    "cannot be used on a shared source; drop it, or set perTenant: true",
  );
}

function instanceOf(runtime: Runtime): Freshness {
  const { settings, checks, store } = runtime;
  const { now } = settings;
  const askedWithoutTenant = new WeakSet<Source>();

  const sourceOf = (id: string): Source => sourceNamed(runtime.sources, id, ["id"]);

  function snapshotOf(selection: Selection, nowMs: number): FreshnessSnapshot {
    const assessments = selection.items.map((item) =>
      runtime.assessItem(item, nowMs, selection.isForTenant),
    );
    const { status, worst } = rollUpVerdicts(assessments);
    const snapshot: FreshnessSnapshot = {
      version: 1,
      now: isoOf(nowMs),
      dashboard: selection.dashboard,
      status,
      worst,
      sources: assessments.map(({ freshness }) => freshness),
    };
    if (selection.tenant !== null) snapshot.tenant = selection.tenant;
    return snapshot;
  }

  /** A reload while a call waited has replaced the SLAs that its selection holds. */
  async function snapshotAfter(
    work: Promise<unknown>,
    selection: Selection,
    scope?: Scope,
  ): Promise<FreshnessSnapshot> {
    const { sources } = runtime;
    await work;
    return snapshotOf(sources === runtime.sources ? selection : runtime.select(scope), now());
  }

  function reportMissingTenant({ items }: Selection): void {
    for (const item of items) {
      if (item.kind !== "no-tenant" || askedWithoutTenant.has(item.source)) continue;
      askedWithoutTenant.add(item.source);
      const { diagnosis } = item.assessment;
      if (diagnosis)
        runtime.report(explain(diagnosis), { source: item.id, reason: diagnosis.reason });
    }
  }

  async function measure(
    id: string,
    options: MeasureOptions,
    kind: "measure" | "record",
  ): Promise<SourceFreshness> {
    const scope = { sources: [id], ...parseOptions(measureSchema, options) };
    const selection = runtime.select(scope);
    const work = [
      ...selection.entries.map((entry) => checks.measure(entry, kind)),
      store?.notices.refresh(now()),
    ];
    const { sources } = await snapshotAfter(
      inForeground(Promise.all(work.filter((part) => part !== undefined))),
      selection,
      scope,
    );
    return sources[0] as SourceFreshness;
  }

  async function record(id: string, options: RecordOptions = {}): Promise<SourceFreshness> {
    const source = sourceOf(id);
    const { tenant: given, failed, ...load } = parseOptions(recordSchema, options);
    const entry = runtime.entryOf(source, tenantOfLoad(source, given, failed));
    const action = `record(${show(id)})`;
    if (failed && load.asOf !== undefined)
      throw new ConfigError(["asOf"], "cannot go with failed, which loads nothing; drop one");
    if (failed) {
      const { readings } = storeOf(runtime, "failed runs are");
      if (entry) await explained(action, readings.recordFailure(entry, now()));
    } else {
      await explained(action, recordLoad(source, entry?.tenant ?? null, load, settings));
      // A good run ends a failure even if it brought no rows, but a tenant's ends only its own.
      if (entry && (source.isPerTenant || given == null)) await store?.readings.endFailure(entry);
    }
    return measure(id, given === undefined ? {} : { tenant: given }, "record");
  }

  async function load(scope?: Scope, options?: LoadOptions): Promise<FreshnessSnapshot> {
    const selection = runtime.select(scope);
    const { wait: waitMs = settings.waitMs, waitUntil } = options
      ? parseOptions(loadSchema, options)
      : {};
    if (selection.entries.length < selection.items.length) reportMissingTenant(selection);
    const nowMs = now();
    if (scope?.check) for (const entry of selection.entries) checks.askAgain(entry, nowMs);
    const checked = runtime.refreshAll(selection.entries, nowMs);
    if (!checked) return snapshotOf(selection, nowMs);
    // A check that another request began may have died with it, so this wait has an end too.
    waitUntil?.(waitFor(checked, settings.timeoutMs + 1000).then(() => store?.readings.flushed()));
    return snapshotAfter(waitFor(checked, waitMs), selection, scope);
  }

  return {
    load,
    record,
    measure: (id, options = {}) => measure(id, options, "measure"),

    async loadWith(scope, query, options) {
      parseOptions(querySchema, query, ["query"]);
      const snapshot = await load(scope, options);
      return { data: await query(), snapshot };
    },

    async peek(scope) {
      const selection = runtime.select(scope);
      if (!store || selection.entries.length === 0) return snapshotOf(selection, now());
      const stored = store.sharing.peek(selection.entries);
      return snapshotAfter(Promise.all([stored, store.notices.refresh(now())]), selection, scope);
    },

    async setNotice(id, notice, audience = {}) {
      const source = sourceOf(id);
      const change = parseNoticeChange(notice, audience, {
        isPerTenant: source.isPerTenant,
        nowMs: now(),
      });
      const { notices, readings } = storeOf(runtime, "notices are");
      // Whether it ends with an incident goes by the stored reading, so that must be a current one.
      const entry = change.notice && runtime.entryOf(source, change.tenant);
      if (entry) await waitFor(runtime.refresh(entry) ?? Promise.resolve(), NOTICE_WAIT_MS);
      await readings.flushed();
      await explained(`setNotice(${show(id)})`, notices.set(source, change));
    },

    async setup() {
      await explained("setup() of the log", createLogs(runtime.sources.values(), settings));
      if (store) await explained("setup() of the store", store.setup());
    },
  };
}

export function createInstance(options: FreshnessOptions, storeUse: StoreUse): Freshness {
  const runtime = new Runtime(options, storeUse);
  return Object.assign(instanceOf(runtime), { [RUNTIME]: runtime });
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
  return createInstance(options, "app") as Freshness<SourceId, DashboardId>;
}
