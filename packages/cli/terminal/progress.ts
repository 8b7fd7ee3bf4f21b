import type { Context } from "./terminal.js";

const LIVE_EVERY_MS = 500;
const LOGGED_EVERY_MS = 5000;

/** Runs work that calls `step` once for each of `total` things, and says how far a long run is. */
export async function withProgress<T>(
  { host, terminal }: Context,
  verb: string,
  total: number,
  work: (step: () => void) => Promise<T>,
): Promise<T> {
  const { isTTY } = host.stderr;
  const startedMs = performance.now();
  let done = 0;
  const timer = setInterval(
    () => {
      const seconds = Math.round((performance.now() - startedMs) / 1000);
      const text = `${verb} ${done} of ${total} (${seconds} s)`;
      if (isTTY) terminal.showProgress(text);
      else terminal.warn(text);
    },
    isTTY ? LIVE_EVERY_MS : LOGGED_EVERY_MS,
  );
  try {
    return await work(() => done++);
  } finally {
    clearInterval(timer);
    terminal.clearProgress();
  }
}
