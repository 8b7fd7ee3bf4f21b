import type { Definitions } from "../config/config.js";
import { definitionOf, type Source } from "../config/source.js";
import { diagnose, type Diagnosis } from "../problems.js";
import { Entry } from "./entry.js";
import { Tenants } from "./tenants.js";

export type Change =
  /** The entry has a new reading, from its own check or from the store. */
  | { kind: "reading"; entry: Entry }
  /** This instance made a check, or was told by a change mark that it need not (`isPutOff`). */
  | {
      kind: "check";
      entry: Entry;
      durationMs: number;
      costMs: number;
      problem: Diagnosis | null;
      isPutOff: boolean;
    }
  /** `define` has run. Sources that it kept are new objects, under the same ids. */
  | { kind: "defined"; removed: Source[] };

const databaseOf = ({ origin }: Source): unknown => "database" in origin && origin.database;
const replicasOf = ({ origin }: Source): readonly unknown[] =>
  "replicas" in origin ? origin.replicas : [];

/** What `definitionOf` cannot compare. */
function functionsOf({ origin }: Source): unknown[] {
  return Object.values(origin).filter((part) => typeof part === "function");
}

/** Carries an entry over to its source's new definition. False if that reads other rows. */
function carryOver(entry: Entry, source: Source): boolean {
  const { source: old, reading } = entry;
  const isSameDatabase =
    databaseOf(old) === databaseOf(source) || typeof databaseOf(source) === "function";
  const hasSameReplicas = replicasOf(source).every((given, at) => given === replicasOf(old)[at]);
  if (!isSameDatabase || !hasSameReplicas || definitionOf(old) !== definitionOf(source))
    return false;
  const functions = functionsOf(old);
  if (functionsOf(source).every((given, at) => given === functions[at])) {
    entry.redefine(source, reading);
  } else {
    // Another function may read other rows, so the facts prove nothing until it has answered.
    entry.redefine(
      source,
      reading && { ...reading, problem: reading.problem ?? diagnose("checking") },
    );
    entry.memos = [];
    entry.expire();
  }
  return true;
}

/** An instance's sources, and an entry for each source and tenant in use. */
export class Registry implements Definitions {
  sources: Definitions["sources"];
  dashboards: Definitions["dashboards"];
  readonly #shared = new Map<string, Entry>();
  readonly #tenants: Tenants;
  readonly #listeners = new Set<(change: Change) => void>();

  constructor({ sources, dashboards }: Definitions, now: () => number) {
    this.sources = sources;
    this.dashboards = dashboards;
    this.#tenants = new Tenants(now);
  }

  /** Replaces the sources and dashboards. A source that still reads the same rows keeps its entries. */
  define({ sources, dashboards }: Definitions): void {
    const removed = [...this.sources.values()].filter(({ id }) => !sources.has(id));
    this.sources = sources;
    this.dashboards = dashboards;
    for (const entries of [this.#shared, ...this.#tenants.all(true)]) {
      for (const [id, entry] of entries) {
        const source = sources.get(id);
        if (!source || !carryOver(entry, source)) entries.delete(id);
      }
    }
    this.publish({ kind: "defined", removed });
  }

  /** Made on first use. A shared source has one for all; a per-tenant one has none without a tenant. */
  entryOf(source: Source, tenant: string | null): Entry | undefined {
    const own = source.isPerTenant ? tenant : null;
    if (source.isPerTenant && own === null) return undefined;
    // A caller may hold a source from before a reload, whose readings must not enter the new one's.
    if (!this.isDefined(source)) return new Entry(source, own, this.#onReading);
    const entries = own === null ? this.#shared : this.#tenants.entriesOf(own);
    let entry = entries.get(source.id);
    if (!entry) entries.set(source.id, (entry = new Entry(source, own, this.#onReading)));
    return entry;
  }

  /** Another source's entry for the same tenant. It does not count as a use of that tenant. */
  entryBeside({ tenant }: Entry, id: string): Entry | undefined {
    const source = this.sources.get(id);
    const kept = tenant === null ? undefined : this.#tenants.find(tenant)?.get(id);
    return kept ?? (source && this.entryOf(source, tenant));
  }

  /** The entry of the source that `syncedBy` names. */
  syncOf(entry: Entry): Entry | undefined {
    const id = entry.source.sync?.by;
    return id ? this.entryBeside(entry, id) : undefined;
  }

  /** A shared source's one entry, or those of the known tenants that are in use. */
  entriesOf(source: Source): Entry[] {
    if (!source.isPerTenant) return [this.entryOf(source, null) ?? []].flat();
    return Array.from(this.#tenants.all(), (entries) => entries.get(source.id) ?? []).flat();
  }

  /** False once a reload has replaced or removed it. */
  isDefined(source: Source): boolean {
    return this.sources.get(source.id) === source;
  }

  /** Keeps the entries of a monitor's tenants, until a later list leaves them out. */
  listTenants(tenants: readonly string[]): void {
    this.#tenants.list(tenants);
  }

  /** Whether an entry is shared, or its tenant is listed or has data. Others leave no lasting trace. */
  isKnown({ tenant }: Entry): boolean {
    return tenant === null || this.#tenants.isKnown(tenant);
  }

  subscribe(listener: (change: Change) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  publish(change: Change): void {
    for (const listener of this.#listeners) listener(change);
  }

  readonly #onReading = (entry: Entry): void => {
    if (!this.isDefined(entry.source)) return;
    if (entry.tenant !== null && entry.reading?.asOfMs != null)
      this.#tenants.confirm(entry.tenant, entry);
    this.publish({ kind: "reading", entry });
  };
}
