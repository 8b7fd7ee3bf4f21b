import type { Database } from "../../server/database.js";
import { describeError } from "../../server/errors.js";
import { asImported, cannotRead, listTables, toId } from "../../server/host.js";
import type { SourceOptions } from "../../server/index.js";
import { diagnose } from "../../server/observer.js";
import { SeenSources, type Seen } from "./seen.js";

export interface DiscoveryOptions {
  /** The id of the source that stands for the others while they are not known. */
  id: string;
  database: Database;
  schema: string | undefined;
  /** The start of each id. */
  prefix: string;
  /** The app's `name`, under which the store keeps what was seen. */
  name: string | undefined;
  store: Database | undefined;
  /** Whether it adds to what the store keeps, as a server does, or only reads that. */
  remembers: boolean;
  warn(message: string): void;
}

/** One schema whose comments are followed. A source that was seen stays until it is retired. */
export class Discovery {
  readonly #seen: SeenSources;
  #declared: Map<string, SourceOptions> | undefined;
  #listedAt: Date | undefined;
  #complaint: string | undefined;
  /** Once needed it stays, with the time of the last listing, so that its incident gets an end. */
  #standIn: SourceOptions | undefined;

  constructor(private readonly options: DiscoveryOptions) {
    const { store, name, schema, prefix, remembers } = options;
    this.#seen = new SeenSources(store, JSON.stringify([name, schema, prefix]), remembers);
  }

  /** False until both the tables and what was seen before have been read once. */
  get isComplete(): boolean {
    return this.#declared !== undefined && this.#seen.isRead;
  }

  /** `lost` are those that were seen and that no comment is known to declare now. All are unknown. */
  sources(): Record<"declared" | "lost", Map<string, SourceOptions>> {
    const declared = new Map(this.#declared);
    const lost = new Map<string, SourceOptions>();
    for (const [id, facts] of this.#seen.all()) {
      if (!declared.has(id)) lost.set(id, this.#unread(id, facts));
    }
    // A comment names the tables beside it without the prefix.
    const inFull = (name: string): string =>
      [this.#idOf(name)].find((id) => declared.has(id) || lost.has(id)) ?? name;
    for (const [id, source] of declared) {
      const { dependsOn, syncedBy } = source;
      const links = {
        dependsOn: dependsOn && [dependsOn].flat().map(inFull),
        syncedBy: syncedBy && inFull(syncedBy),
      };
      declared.set(id, asImported({ ...source, ...links }));
    }
    if (!this.isComplete) this.#standIn ??= this.#createStandIn();
    if (this.#standIn) declared.set(this.options.id, this.#standIn);
    return { declared, lost };
  }

  /** Lists the tables again. Never rejects: a failure keeps what was known. */
  async refresh(): Promise<void> {
    const failures: unknown[] = [];
    await this.#list().catch((error: unknown) => failures.push(error));
    await this.#seen.sync().catch((error: unknown) => failures.push(error));
    const complaint = failures.length > 0 ? failures.map(describeError).join("; ") : undefined;
    if (complaint && !this.#complaint) this.options.warn(complaint);
    this.#complaint = complaint;
  }

  retire(ids: readonly string[]): Promise<void> {
    return this.#seen.forget(ids);
  }

  async #list(): Promise<void> {
    const tables = await listTables(this.options.database, this.options.schema);
    this.#declared = new Map(
      tables.flatMap(({ id, source }) => (source ? [[this.#idOf(id), source] as const] : [])),
    );
    this.#listedAt = new Date();
    this.#seen.note(this.#declared);
  }

  #idOf(name: string): string {
    return toId(this.options.prefix + name);
  }

  get #schemaName(): string {
    return this.options.schema ?? "the default schema";
  }

  #unlisted(): { meaning: string; fix: string } {
    return {
      meaning: "The list of sources could not be read.",
      fix: `The tables of ${this.#schemaName} could not be listed, or the store could not be read; the log has the cause.`,
    };
  }

  #unread(id: string, facts: Seen): SourceOptions {
    const retiring = this.options.store ? `run "freshness-kit retire" on ${id}` : "restart";
    const read = this.#declared
      ? cannotRead("not-configured", {
          meaning: "This source is not declared at present.",
          fix: `Its table is gone, or has lost its freshness comment, as in a rebuild. Restore the comment, or ${retiring} if the source is over.`,
        })
      : cannotRead("unreachable", this.#unlisted());
    return { ...facts, database: this.options.database, read };
  }

  #createStandIn(): SourceOptions {
    const problem = diagnose("unreachable", this.#unlisted());
    return {
      sla: "2d",
      label: `The tables of ${this.#schemaName}`,
      read: () => (this.isComplete && this.#listedAt) || { problem },
    };
  }
}
