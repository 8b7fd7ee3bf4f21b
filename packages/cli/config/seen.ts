import type { Database } from "../../server/database.js";
import { describeError } from "../../server/errors.js";
import type { SourceOptions } from "../../server/index.js";
import { failureOf, queriesOf } from "../../server/probe/index.js";
import { CREATE_DISCOVERED, insertAll } from "../../server/store/shared.js";

/** What a source keeps when its comment is gone: its table and limit, and who is told. */
export type Seen = Pick<SourceOptions, "sla" | "table" | "label" | "owner" | "runbook">;

const TIMEOUT_MS = 10_000;

const literals = (store: Database, texts: readonly string[]): string =>
  `(${texts.map((text) => store.literal(text)).join(", ")})`;

/**
 * The sources that one listing has ever declared. With a store, the store's rows decide, so a
 * source that is retired in another process leaves this one too.
 */
export class SeenSources {
  /** Each source's facts as JSON, as the store last gave them. */
  #stored: Map<string, string> | undefined;
  readonly #unsaved = new Map<string, string>();

  constructor(
    private readonly store: Database | undefined,
    private readonly listing: string,
    private readonly remembers: boolean,
  ) {}

  get isRead(): boolean {
    return !this.store || this.#stored !== undefined;
  }

  all(): Map<string, Seen> {
    const rows = [...(this.#stored ?? []), ...this.#unsaved];
    return new Map(rows.map(([id, facts]) => [id, JSON.parse(facts) as Seen]));
  }

  note(declared: ReadonlyMap<string, SourceOptions>): void {
    for (const [id, { sla, table, label, owner, runbook }] of declared) {
      const facts = JSON.stringify({ sla, table, label, owner, runbook } satisfies Seen);
      if (this.#stored?.get(id) === facts) this.#unsaved.delete(id);
      else this.#unsaved.set(id, facts);
    }
  }

  /** Reads first, so that a store that cannot be written still says what was seen. */
  async sync(): Promise<void> {
    if (!this.store) return;
    try {
      this.#stored = await this.#read(this.store);
      if (this.remembers) await this.#save(this.store, this.#stored);
    } catch (error) {
      throw new Error(`the store cannot keep the sources that were seen: ${describeError(error)}`);
    }
  }

  async forget(ids: readonly string[]): Promise<void> {
    const { store } = this;
    if (!store || ids.length === 0) return;
    const run = queriesOf(store, TIMEOUT_MS);
    await run(`DELETE ${this.#fromOwnRows(store)} AND source IN ${literals(store, ids)}`);
  }

  #fromOwnRows(store: Database): string {
    return `FROM freshness_discovered WHERE listing = ${store.literal(this.listing)}`;
  }

  async #read(store: Database): Promise<Map<string, string>> {
    const run = queriesOf(store, TIMEOUT_MS);
    try {
      const rows = await run(`SELECT source, facts ${this.#fromOwnRows(store)} ORDER BY source`);
      return new Map(rows.map(([id, facts]) => [String(id), String(facts)]));
    } catch (error) {
      if (failureOf(store, error) === "not-found") return new Map();
      throw error;
    }
  }

  async #save(store: Database, stored: Map<string, string>): Promise<void> {
    const run = queriesOf(store, TIMEOUT_MS);
    const changed = [...this.#unsaved].filter(([id, facts]) => stored.get(id) !== facts);
    const rows = changed.map((row) => literals(store, [this.listing, ...row]));
    const update = "(listing, source) DO UPDATE SET facts = excluded.facts";
    if (rows.length > 0) await run(CREATE_DISCOVERED);
    for (const statement of insertAll("freshness_discovered", rows, update)) await run(statement);
    for (const [id, facts] of changed) stored.set(id, facts);
    // A listing that ended meanwhile may have noted newer facts, which stay unsaved.
    for (const [id, facts] of this.#unsaved) if (stored.get(id) === facts) this.#unsaved.delete(id);
  }
}
