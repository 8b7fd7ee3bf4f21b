import { HOUR_MS } from "../../core/shared.js";
import { ConfigError } from "../config/options.js";
import type { Entry } from "./entry.js";

const MAX_TENANTS = 100_000;
/** Tenants that no source has shown data for. They are kept apart, so a flood of them drops no other. */
const MAX_UNKNOWN_TENANTS = 2000;
const IDLE_MS = HOUR_MS;

interface Held {
  /** By source id. */
  entries: Map<string, Entry>;
  usedAtMs: number;
}

/** Tenants in the order of their last use. Nothing is dropped by a timer: each use drops what is due. */
class Recent extends Map<string, Held> {
  #trimmedAtMs = -Infinity;

  constructor(private readonly limit: number) {
    super();
  }

  use(tenant: string, held: Held, nowMs: number): void {
    held.usedAtMs = nowMs;
    this.delete(tenant);
    this.set(tenant, held);
    // Finding a Map's first key is slow after many deletions, so a tenth goes at a time.
    if (this.size > this.limit) this.trim(nowMs, 0.9 * this.limit);
    else if (Math.abs(nowMs - this.#trimmedAtMs) > IDLE_MS / 60) this.trim(nowMs);
  }

  trim(nowMs: number, size = this.limit): void {
    this.#trimmedAtMs = nowMs;
    for (const [tenant, { usedAtMs }] of this) {
      if (this.size <= size && nowMs - usedAtMs <= IDLE_MS) break;
      this.delete(tenant);
    }
  }
}

/** The entries of the tenants in use. */
export class Tenants {
  #listed = new Map<string, Held>();
  readonly #known = new Recent(MAX_TENANTS);
  readonly #unknown = new Recent(MAX_UNKNOWN_TENANTS);

  constructor(private readonly now: () => number) {}

  /** A tenant's entries by source id, to be added to. */
  entriesOf(tenant: string): Map<string, Entry> {
    const listed = this.#listed.get(tenant);
    if (listed) return listed.entries;
    const recent = this.#known.has(tenant) ? this.#known : this.#unknown;
    const held = recent.get(tenant) ?? { entries: new Map(), usedAtMs: 0 };
    recent.use(tenant, held, this.now());
    return held.entries;
  }

  isKnown(tenant: string): boolean {
    return this.#listed.has(tenant) || this.#known.has(tenant);
  }

  /** One of these entries has found data. In a rush, they may have been dropped while it looked. */
  confirm(tenant: string, entries: Held["entries"]): void {
    if (this.isKnown(tenant)) return;
    this.#unknown.delete(tenant);
    this.#known.use(tenant, { entries, usedAtMs: 0 }, this.now());
  }

  /** These stay, idle or not, until the next list leaves them out. That drops them. */
  list(tenants: readonly string[]): void {
    if (tenants.length > MAX_TENANTS) {
      throw new ConfigError(["tenants"], `gave ${tenants.length}; the limit is ${MAX_TENANTS}`);
    }
    const unique = [...new Set(tenants)];
    this.#listed = new Map(
      unique.map((tenant) => [tenant, this.#listed.get(tenant) ?? this.#take(tenant)]),
    );
  }

  /** The entries of every tenant that is known, and with `withUnknown`, of the others too. */
  *all(withUnknown = false): Iterable<Map<string, Entry>> {
    this.#known.trim(this.now());
    for (const held of [this.#listed, this.#known, ...(withUnknown ? [this.#unknown] : [])]) {
      for (const { entries } of held.values()) yield entries;
    }
  }

  #take(tenant: string): Held {
    const held = this.#known.get(tenant) ?? this.#unknown.get(tenant);
    this.#known.delete(tenant);
    this.#unknown.delete(tenant);
    return held ?? { entries: new Map(), usedAtMs: 0 };
  }
}
