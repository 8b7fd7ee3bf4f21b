import { setTimeout as sleep } from "node:timers/promises";
import { describeError } from "../../server/errors.js";
import type { Observer } from "../../server/observer.js";
import type { Project } from "../config/project.js";
import type { Terminal } from "../terminal/terminal.js";
import { counted } from "../wording.js";

// What `serve` keeps doing beside its monitor, until the signal stops it. Nothing here rejects.

const RETRY_MS = 5000;

/** False once the signal has stopped it. */
const pause = (ms: number, signal: AbortSignal): Promise<boolean> =>
  sleep(ms, true, { signal }).catch(() => false);

export function describeSize({ sources, dashboards }: Observer): string {
  return `${counted(sources.size, "source")}, ${counted(dashboards.size, "dashboard")}`;
}

/** Resolves after the first try. A store that is down is set up when it comes back. */
export async function setUpStore(
  { store }: Observer,
  terminal: Terminal,
  signal: AbortSignal,
): Promise<void> {
  async function retry(): Promise<void> {
    if (await pause(RETRY_MS, signal)) store?.setup().catch(retry);
  }
  await store?.setup().catch((error: unknown) => {
    terminal.warn(`The store is not ready, and will be tried again: ${describeError(error)}`);
    void retry();
  });
}

export async function followImports(
  { imports, file, observer }: Project,
  everyMs: number,
  terminal: Terminal,
  signal: AbortSignal,
): Promise<void> {
  if (!imports) return;
  let lastComplaint = "";
  while (await pause(Math.min(everyMs, imports.isPartial() ? RETRY_MS : Infinity), signal)) {
    try {
      if (await imports.reload()) terminal.print(`Reloaded: ${describeSize(observer)}`);
      lastComplaint = "";
    } catch (error) {
      const complaint = describeError(file.locate(error));
      if (complaint !== lastComplaint) terminal.warn(`Keeping the last sources: ${complaint}`);
      lastComplaint = complaint;
    }
  }
}
