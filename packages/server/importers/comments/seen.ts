import { ANNOTATION_KEYS } from "../../config/annotations.js";
import type { SourceOptions } from "../../config/source-options.js";
import type { Database } from "../../database.js";
import { describeError } from "../../errors.js";
import { forgetDiscovered, readDiscovered, saveDiscovered } from "../../store/discovered.js";

/** What a source keeps when its comment is gone: its table and limit, and who is told. */
const SEEN_KEYS = ["sla", "table", "label", "owner", ...ANNOTATION_KEYS] as const;

export type Seen = Pick<SourceOptions, (typeof SEEN_KEYS)[number]>;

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
    for (const [id, source] of declared) {
      const facts = JSON.stringify(Object.fromEntries(SEEN_KEYS.map((key) => [key, source[key]])));
      if (this.#stored?.get(id) === facts) this.#unsaved.delete(id);
      else this.#unsaved.set(id, facts);
    }
  }

  /** Reads first, so that a store that cannot be written still says what was seen. */
  async sync(): Promise<void> {
    const { store, listing } = this;
    if (!store) return;
    try {
      const stored = await readDiscovered(store, listing);
      this.#stored = stored;
      if (!this.remembers) return;
      const changed = [...this.#unsaved].filter(([id, facts]) => stored.get(id) !== facts);
      if (changed.length > 0) await saveDiscovered(store, listing, changed);
      for (const [id, facts] of changed) stored.set(id, facts);
      for (const [id, facts] of this.#unsaved)
        if (stored.get(id) === facts) this.#unsaved.delete(id);
    } catch (error) {
      throw new Error(`the store cannot keep the sources that were seen: ${describeError(error)}`);
    }
  }

  async forget(ids: readonly string[]): Promise<void> {
    if (this.store && ids.length > 0) await forgetDiscovered(this.store, this.listing, ids);
  }
}
