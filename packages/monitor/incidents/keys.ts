import type { Observer, Source } from "../../server/observer.js";
import type { OverKey } from "../../server/store/shared.js";

const LOCAL = "local:";

/** Whether a key only stands in, where there is no store or it has not answered yet. */
export function isLocal(key: string): boolean {
  return key.startsWith(LOCAL);
}

/** Which of the keys in a store are this app's, and what has become of their sources. */
export class Keys {
  /** Of the present sources. */
  #sources = new Map<string, Source>();
  #over = new Map<string, OverKey>();
  /** Every key that a source has had in this process. */
  readonly #used = new Set<string>();
  /** Those that a reload took away, until their incidents have ended. */
  readonly #removed = new Set<string>();

  constructor(private readonly observer: Observer) {}

  of(id: string): string {
    return this.observer.store?.definitions.keyOf(id) ?? LOCAL + id;
  }

  /** Follows the registry. */
  update(): void {
    const { sources } = this.observer;
    for (const [key, { id }] of this.#sources) if (!sources.has(id)) this.#removed.add(key);
    this.#sources = new Map(Array.from(sources.values(), (source) => [this.of(source.id), source]));
    for (const key of this.#sources.keys()) {
      this.#used.add(key);
      this.#removed.delete(key);
    }
  }

  setOver(over: readonly OverKey[]): void {
    this.#over = new Map(over.map((one) => [one.key, one]));
  }

  /** Another replica may still have such a source, and must not see its incidents ended for ever. */
  forgetRemoved(except: ReadonlySet<string>): void {
    for (const key of this.#removed) if (!except.has(key)) this.#removed.delete(key);
  }

  readonly isOwn = (key: string): boolean => this.#used.has(key) || this.#over.has(key);

  /** The present source that has this key, or has followed it. */
  sourceOf(key: string): Source | undefined {
    return this.#sources.get(this.successorOf(key) ?? key);
  }

  successorOf(key: string): string | undefined {
    const successor = isLocal(key)
      ? this.of(key.slice(LOCAL.length))
      : this.#over.get(key)?.successor;
    return successor === key ? undefined : (successor ?? undefined);
  }

  isRemoved(key: string): boolean {
    return this.#removed.has(key);
  }

  /** Nobody runs it any more. It may have been another app's, if neither has a name. */
  isAbandoned(key: string): boolean {
    return this.#over.get(key)?.successor === null && !this.#sources.has(key);
  }
}
