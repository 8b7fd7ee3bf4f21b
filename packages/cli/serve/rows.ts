import {
  countByFilter,
  isCalm,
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
  /** Made only for the rows that are shown, of what may be 100,000 tenants. */
  describe(): { freshness: SourceFreshness; facts: OperatorFacts };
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

/** The rows of an instance at one moment. */
export class Rows {
  /** Many dashboards hold a source to the same limit, and it may have many tenants. */
  readonly #made = new Map<Source, Map<Sla, Row>>();

  constructor(
    private readonly observer: Observer,
    readonly nowMs: number,
  ) {}

  ofEntry(entry: Entry, sla: Sla): Row {
    const { observer, nowMs } = this;
    const { id, label, owner } = entry.source;
    const { runbook } = entry.source.annotations;
    return {
      id,
      label,
      owner,
      status: observer.statusOf(entry, sla, nowMs),
      asOfMs: entry.timesUnder(sla).asOfMs,
      hasSla: sla.limits !== null,
      isCalm: isCalm(entry.reading?.problem),
      describe() {
        const { freshness, diagnosis } = observer.assess(entry, sla, nowMs);
        const [fix, costMs] = [diagnosis?.fix ?? null, entry.reading?.costMs ?? null];
        return { freshness, facts: { fix, runbook, costMs, since: null, tenants: null } };
      },
    };
  }

  /** Each has its tenant as its id and label. */
  ofTenants(source: Source, sla: Sla): Row[] {
    return this.observer.entriesOf(source).map((entry) => {
      const tenant = entry.tenant ?? "";
      return { ...this.ofEntry(entry, sla), id: tenant, label: tenant, owner: null };
    });
  }

  /** A per-tenant source is as bad as its worst tenant. */
  ofSource(source: Source, sla: Sla): Row {
    const bySla = this.#made.get(source) ?? new Map<Sla, Row>();
    const entry = this.observer.entryOf(source, null);
    const row = bySla.get(sla) ?? (entry ? this.ofEntry(entry, sla) : this.#ofAll(source, sla));
    this.#made.set(source, bySla.set(sla, row));
    return row;
  }

  #ofAll(source: Source, sla: Sla): Row {
    const { id, label, owner } = source;
    const { runbook } = source.annotations;
    const tenants = this.ofTenants(source, sla);
    const worst = worstOf(tenants);
    const none = withoutEntry(id, label, NO_TENANTS, sla.limits !== null);
    return {
      ...(worst ?? none),
      id,
      label,
      owner,
      describe: () => {
        const { freshness, facts } = worst?.describe() ?? {
          freshness: none.freshness,
          facts: { fix: NO_TENANTS.fix, runbook, costMs: null, since: null },
        };
        const named = tenants.filter(isNotFresh).sort(worstFirst).slice(0, NAMED_TENANTS);
        // The worst tenant's own notice is not the source's.
        const { notice } =
          this.observer.store?.notices.of({ source, tenant: null }, this.nowMs) ?? {};
        return {
          freshness: { ...freshness, owner, notice: notice ?? null },
          facts: {
            ...facts,
            tenants: { counts: countByFilter(tenants), worst: named.map((row) => row.id) },
          },
        };
      },
    };
  }
}
