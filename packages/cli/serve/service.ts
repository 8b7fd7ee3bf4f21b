import { setTimeout as sleep } from "node:timers/promises";
import { describeError } from "../../server/errors.js";
import { observe, type Observer } from "../../server/observer.js";
import { waitFor } from "../../server/timers.js";
import { parseMonitor } from "../config/monitor.js";
import type { Project } from "../config/project.js";
import { counted } from "../counted.js";
import type { Terminal } from "../terminal/terminal.js";
import { ServeAccess } from "./access.js";
import type { Parts } from "./parts.js";
import type { ServeSettings } from "./settings.js";

const RETRY_MS = 5000;
const STORE_PATIENCE_MS = 3000;

/** What `serve` runs behind its socket: the store, the monitor, and imports that stay current. */
export class Service {
  readonly parts: Parts;
  readonly #stopping = new AbortController();

  constructor(
    private readonly project: Project,
    settings: ServeSettings,
    private readonly terminal: Terminal,
  ) {
    const { freshness, file, imports } = project;
    const observer = observe(freshness);
    const monitor = parseMonitor(
      file.option("monitor"),
      terminal,
      imports !== undefined,
    )(freshness, settings.url);
    const access = new ServeAccess(settings, observer, terminal);
    this.parts = { freshness, observer, monitor, settings, access };
  }

  /** Waits a moment for the store. One that is down is set up when it comes back. */
  async prepare(): Promise<void> {
    const setUp = async (): Promise<void> => this.parts.observer.store?.setup();
    const isSetUp = (): Promise<boolean> =>
      setUp().then(
        () => true,
        () => false,
      );
    const first = setUp().catch((error: unknown) => {
      const cause = describeError(error);
      this.terminal.warn(`The store is not ready, and will be tried again: ${cause}`);
      void this.#repeat(() => RETRY_MS, isSetUp);
    });
    await waitFor(first, STORE_PATIENCE_MS);
  }

  start(): void {
    this.parts.monitor.start();
    if (this.project.imports) void this.#follow(this.project.imports);
  }

  async stop(): Promise<void> {
    const { monitor, observer } = this.parts;
    this.#stopping.abort();
    await monitor.stop();
    if (observer.store) await waitFor(observer.store.readings.flushed(), STORE_PATIENCE_MS);
  }

  /** Runs a step after each pause, until it gives true or the service stops. */
  async #repeat(pauseMs: () => number, step: () => Promise<boolean>): Promise<void> {
    const { signal } = this.#stopping;
    do await sleep(pauseMs(), undefined, { signal }).catch(() => {});
    while (!signal.aborted && !(await step()));
  }

  #follow(imports: NonNullable<Project["imports"]>): Promise<void> {
    const { settings, observer } = this.parts;
    let lastComplaint = "";
    const pauseMs = (): number =>
      Math.min(settings.reloadEvery, imports.isPartial() ? RETRY_MS : Infinity);
    return this.#repeat(pauseMs, async () => {
      try {
        if (await imports.reload()) this.terminal.print(`Reloaded: ${describeSize(observer)}`);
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
}

export function describeSize({ sources, dashboards }: Observer): string {
  return `${counted(sources.size, "source")}, ${counted(dashboards.size, "dashboard")}`;
}
