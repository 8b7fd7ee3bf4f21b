import {
  countByFilter,
  isCalm,
  isWorse,
  worstFirst,
  type Listable,
  type SourceFreshness,
} from "../../core/shared.js";
import {
  diagnose,
  withoutEntry,
  type Entry,
  type Observer,
  type Sla,
  type Source,
} from "../../server/observer.js";
import type { OperatorFacts } from "../page/data.js";

/** A line of the status page: a source, or one tenant of it. */
export interface Row extends Listable {
  source: Source;
  /** The limit that gave its status. */
  sla: Sla;
  /** Of its worst tenant, where it stands for all. */
  entry: Entry | undefined;
  /** What it stands for, where that is more than one entry. */
  summary?: () => Pick<OperatorFacts, "tenants" | "outage">;
}

const NAMED_TENANTS = 3;
const NO_TENANTS = diagnose("no-tenant", {
  meaning: "No tenant of this source has been checked yet.",
  fix: "If this lasts, check that monitor.tenants gives the tenants.",
});

const isNotFresh = ({ hasSla, status }: Listable): boolean => hasSla && status !== "fresh";

export function worstOf(rows: readonly Row[]): Row | undefined {
  return rows.reduce<Row | undefined>(
    (worst, row) => (worst && worstFirst(worst, row) <= 0 ? worst : row),
    undefined,
  );
}

/**
 * The rows of an instance at one moment. Where no `sla` is given, a row is under the worst of its
 * source's limits, since an alert goes out for any of them.
 */
export class Rows {
  /** Many dashboards hold a source to the same limit, and it may have many tenants. */
  readonly #made = new Map<Source, Map<Sla | undefined, Row>>();

  constructor(
    private readonly observer: Observer,
    readonly nowMs: number,
  ) {}

  ofEntry(entry: Entry, sla = this.#worstSla(entry)): Row {
    const { source } = entry;
    const { syncedAtMs, asOfMs } = entry.timesUnder(sla);
    return {
      id: source.id,
      label: source.label,
      owner: source.owner,
      status: this.observer.statusOf(entry, sla, this.nowMs),
      asOfMs: syncedAtMs ?? asOfMs,
      hasSla: sla.limits !== null,
      isCalm: isCalm(entry.reading?.problem),
      source,
      sla,
      entry,
    };
  }

  /** Each has its tenant as its id and label. */
  ofTenants(source: Source, sla?: Sla): Row[] {
    return this.observer.entriesOf(source).map((entry) => {
      const tenant = entry.tenant ?? "";
      return { ...this.ofEntry(entry, sla), id: tenant, label: tenant, owner: null };
    });
  }

  /** A per-tenant source is as bad as its worst tenant. */
  ofSource(source: Source, sla?: Sla): Row {
    const bySla = this.#made.get(source) ?? new Map<Sla | undefined, Row>();
    const entry = this.observer.entryOf(source, null);
    const row = bySla.get(sla) ?? (entry ? this.ofEntry(entry, sla) : this.#ofAll(source, sla));
    this.#made.set(source, bySla.set(sla, row));
    return row;
  }

  /** Only for the rows that are shown, of what may be 100,000 tenants. */
  describe(row: Row): { freshness: SourceFreshness; facts: Omit<OperatorFacts, "limit"> } {
    const { observer, nowMs } = this;
    const { label, owner, source, sla, entry } = row;
    const { freshness, diagnosis } = entry
      ? observer.assess(entry, sla, nowMs)
      : withoutEntry(source.id, label, NO_TENANTS, row.hasSla);
    const summary = row.summary?.();
    const facts = {
      fix: diagnosis?.fix ?? null,
      runbook: source.runbook,
      costMs: entry?.reading?.costMs,
      ...summary,
    };
    // The worst tenant's own notice is not the source's.
    const notice = summary?.tenants
      ? observer.store?.notices.of({ source, tenant: null }, nowMs)?.notice
      : freshness.notice;
    return { freshness: { ...freshness, label, owner, notice: notice ?? null }, facts };
  }

  /** The source's own, unless a dashboard's gives a worse status or is the only limit. */
  #worstSla(entry: Entry): Sla {
    const statusUnder = (sla: Sla) => this.observer.statusOf(entry, sla, this.nowMs);
    return entry.source.slas.reduce((worst, sla) =>
      sla.limits && (!worst.limits || isWorse(statusUnder(sla), statusUnder(worst))) ? sla : worst,
    );
  }

  #ofAll(source: Source, given: Sla | undefined): Row {
    const { id, label, owner } = source;
    const tenants = this.ofTenants(source, given);
    const sla = given ?? source.sla;
    const none = { status: "unknown", asOfMs: null, isCalm: false, entry: undefined } as const;
    const worst = worstOf(tenants) ?? { ...none, sla, hasSla: sla.limits !== null };
    function summary() {
      const named = tenants.filter(isNotFresh).sort(worstFirst).slice(0, NAMED_TENANTS);
      return { tenants: { counts: countByFilter(tenants), worst: named.map((row) => row.id) } };
    }
    return { ...worst, id, label, owner, source, summary };
  }
}
