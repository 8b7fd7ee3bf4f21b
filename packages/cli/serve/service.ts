import { setTimeout as sleep } from "node:timers/promises";
import { handOver } from "../../monitor/handover.js";
import type { Monitor } from "../../monitor/index.js";
import {
  definitionOf,
  describeError,
  migrate,
  runtimeOf,
  waitFor,
  type Freshness,
  type NodeListener,
} from "../../server/shared.js";
import { parseMonitor } from "../config/monitor.js";
import type { Project } from "../config/project.js";
import type { Terminal } from "../terminal/terminal.js";
import { count } from "../terminal/text.js";
import { createListener } from "./listener.js";
import type { Settings } from "./settings.js";

const RETRY_MS = 5000;
const STORE_PATIENCE_MS = 3000;

/** One set of sources, with all that is built on it. */
interface Generation {
  freshness: Freshness;
  monitor: Monitor;
  listener: NodeListener;
}

/** A source that still reads the same thing keeps its reading, under whatever limit it has now. */
function carryReadings(from: Freshness, to: Freshness): void {
  const before = runtimeOf(from).scopes.members;
  for (const [id, { slot }] of runtimeOf(to).scopes.members) {
    const old = before.get(id)?.slot;
    if (!old?.reading || definitionOf(old.source) !== definitionOf(slot.source)) continue;
    slot.accept(old.reading);
    // Two functions cannot be compared, so the new one is asked.
    if (slot.source.origin.kind === "read") slot.expire();
  }
}

/** What `serve` runs behind its socket: the store, the monitor, and imports that stay current. */
export class Service {
  readonly #stopping = new AbortController();
  readonly #build: (freshness: Freshness) => Generation;
  #current: Generation;

  constructor(
    private readonly project: Project,
    private readonly settings: Settings,
    private readonly terminal: Terminal,
  ) {
    const monitorOf = parseMonitor(
      project.file.option("monitor"),
      terminal,
      project.rebuild !== undefined,
    );
    this.#build = (freshness) => ({
      freshness,
      monitor: monitorOf(freshness),
      listener: createListener(freshness, settings),
    });
    this.#current = this.#build(project.freshness);
  }

  readonly listener: NodeListener = (request, response) =>
    this.#current.listener(request, response);

  /** Waits a moment for the store. One that is down is set up when it comes back. */
  async prepare(): Promise<void> {
    const ready = this.#setUpStore();
    void ready.then(async (isReady) => {
      if (!isReady)
        await this.#repeat(
          () => RETRY_MS,
          () => this.#setUpStore(true),
        );
    });
    await waitFor(ready, STORE_PATIENCE_MS);
  }

  start(): void {
    this.#current.monitor.start();
    if (this.project.rebuild) void this.#followImports();
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    await this.#retire(this.#current);
  }

  async #retire({ monitor, freshness }: Generation): Promise<void> {
    await monitor.stop();
    await waitFor(Promise.resolve(runtimeOf(freshness).sharing?.flushed()), STORE_PATIENCE_MS);
  }

  /** Runs a step after each pause, until it gives true or the service stops. */
  async #repeat(pauseMs: () => number, step: () => Promise<boolean>): Promise<void> {
    const { signal } = this.#stopping;
    do await sleep(pauseMs(), undefined, { signal }).catch(() => {});
    while (!signal.aborted && !(await step()));
  }

  async #setUpStore(isQuiet = false): Promise<boolean> {
    const { store, sharing } = runtimeOf(this.#current.freshness);
    try {
      if (store) await migrate(store);
      sharing?.resume();
      return true;
    } catch (error) {
      if (!isQuiet)
        this.terminal.warn(
          `The store is not ready, and will be tried again: ${describeError(error)}`,
        );
      return false;
    }
  }

  #followImports(): Promise<void> {
    let lastComplaint = "";
    const pauseMs = (): number =>
      Math.min(this.settings.reloadEvery, this.project.isPartial?.() ? RETRY_MS : Infinity);
    return this.#repeat(pauseMs, async () => {
      try {
        const freshness = await this.project.rebuild!();
        if (freshness) await this.#replace(this.#build(freshness));
        lastComplaint = "";
      } catch (error) {
        const complaint = describeError(this.project.file.locate(error));
        if (complaint !== lastComplaint)
          this.terminal.warn(`Keeping the last sources: ${complaint}`);
        lastComplaint = complaint;
      }
      return false;
    });
  }

  /** The old monitor ends first, so that no alert is decided twice. */
  async #replace(next: Generation): Promise<void> {
    await waitFor(this.#setUpStore(true), STORE_PATIENCE_MS);
    await this.#retire(this.#current);
    if (this.#stopping.signal.aborted) return;
    carryReadings(this.#current.freshness, next.freshness);
    handOver(this.#current.monitor, next.monitor);
    this.#current = next;
    next.monitor.start();
    this.terminal.print(`Reloaded: ${describeSize(next.freshness)}`);
  }
}

export function describeSize(freshness: Freshness): string {
  const { sources, dashboards } = runtimeOf(freshness).config;
  return `${count(sources.size, "source")}, ${count(dashboards.size, "dashboard")}`;
}
