import type { Definitions, Settings } from "../config/config.js";
import { definitionOf, type Source } from "../config/source.js";
import type { Report } from "../errors.js";
import { diagnose, type Diagnosis } from "../problems.js";
import { Entry } from "./entry.js";
import type { Reading } from "./reading.js";
import { Tenants } from "./tenants.js";

export type Change =
  /** The entry has a new reading, from its own check or from the store. */
  | { kind: "reading"; entry: Entry }
  /** This instance made a check, or was told by a change mark that it need not. */
  | { kind: "check"; entry: Entry; durationMs: number; costMs: number; problem: Diagnosis | null }
  /** There was a reload. Sources that it kept are new objects, under the same ids. */
  | { kind: "defined"; removed: Source[] };

/** What an instance gives its checks and its store. */
export interface InstanceParts {
  registry: Registry;
  settings: Settings;
  report: Report;
}

// `definitionOf` can compare neither databases nor functions.
const databasesOf = ({ origin }: Source): unknown[] =>
  origin.kind === "read" || typeof origin.database === "function"
    ? []
    : [origin.database, ...origin.replicas];
const functionsOf = ({ origin }: Source): unknown[] =>
  Object.values(origin).filter((part) => typeof part === "function");

/** Carries an entry over to its source's new definition. False if that reads other rows. */
function carryOver(entry: Entry, source: Source): boolean {
  const { source: old, reading } = entry;
  const hasSame = (listOf: typeof databasesOf): boolean =>
    listOf(source).every((given, at) => given === listOf(old)[at]);
  if (!hasSame(databasesOf) || definitionOf(old) !== definitionOf(source)) return false;
  if (hasSame(functionsOf)) {
    entry.redefine(source, reading);
  } else {
    // Another function may read other rows, so the facts prove nothing until it has answered.
    const problem = reading?.problem ?? diagnose("checking");
    entry.redefine(source, reading && { ...reading, problem, isUnproven: true });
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

  constructor(
    { sources, dashboards }: Definitions,
    readonly now: () => number,
  ) {
    this.sources = sources;
    this.dashboards = dashboards;
    this.#tenants = new Tenants(now);
  }

  /** A reload. A source that still reads the same rows keeps its entries. */
  replace({ sources, dashboards }: Definitions): void {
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
    if (!source.isPerTenant) return this.#entryAmong(this.#shared, source, null);
    if (tenant === null) return undefined;
    return this.#entryAmong(this.#tenants.entriesOf(tenant), source, tenant);
  }

  /** Another source's entry for the same tenant. It does not count as a use of that tenant. */
  entryBeside({ tenant, siblings }: Entry, id: string): Entry | undefined {
    const source = this.sources.get(id);
    if (source?.isPerTenant && tenant !== null) return this.#entryAmong(siblings, source, tenant);
    return source && this.entryOf(source, null);
  }

  /** The entry of the source that `syncedBy` names. */
  syncOf(entry: Entry): Entry | undefined {
    const id = entry.source.sync?.by;
    return id ? this.entryBeside(entry, id) : undefined;
  }

  /** A shared source's one entry, or those of the known tenants that are in use. */
  entriesOf(source: Source): Entry[] {
    if (!source.isPerTenant) return [this.#entryAmong(this.#shared, source, null)];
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

  /** Whether it is defined, and is shared or has a tenant that is listed or has data. Others leave no trace. */
  isKept({ source, tenant }: Entry): boolean {
    return this.isDefined(source) && (tenant === null || this.#tenants.isKnown(tenant));
  }

  /** Gives an entry a reading, and tells of it. False if one that began later is already there. */
  accept(entry: Entry, reading: Reading): boolean {
    if (!entry.accept(reading)) return false;
    if (!this.isDefined(entry.source)) return true;
    if (entry.tenant !== null && reading.asOfMs !== null)
      this.#tenants.confirm(entry.tenant, entry.siblings);
    this.publish({ kind: "reading", entry });
    return true;
  }

  subscribe(listener: (change: Change) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  publish(change: Change): void {
    for (const listener of this.#listeners) listener(change);
  }

  #entryAmong(siblings: Map<string, Entry>, source: Source, tenant: string | null): Entry {
    const known = siblings.get(source.id);
    if (known?.source === source) return known;
    const entry = new Entry(source, tenant, siblings);
    // A caller may hold a source from before a reload, whose readings must not enter the new one's.
    if (this.isDefined(source)) siblings.set(source.id, entry);
    return entry;
  }
}
