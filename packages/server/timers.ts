/** When some work is given up. One serves all the checks that start together. */
export interface Deadline {
  signal: AbortSignal;
  remainingMs(): number;
  /** Call when the work is over. */
  clear: () => void;
}

/** Background work must not keep a process alive. Edge runtimes give timers as numbers. */
function inBackground(timer: ReturnType<typeof setTimeout>): ReturnType<typeof setTimeout> {
  timer.unref?.();
  return timer;
}

export function createDeadline(timeoutMs: number, onExpiry?: (error: Error) => void): Deadline {
  const controller = new AbortController();
  const endsAtMs = performance.now() + timeoutMs;
  const timer = inBackground(
    setTimeout(() => {
      const error = new DOMException(`no answer within ${timeoutMs} ms`, "TimeoutError");
      onExpiry?.(error);
      controller.abort(error);
    }, timeoutMs),
  );
  return {
    // Lazy, since building a signal costs more than a cached load.
    get signal() {
      return controller.signal;
    },
    remainingMs: () => endsAtMs - performance.now(),
    clear: () => clearTimeout(timer),
  };
}

export function pause(durationMs: number): Promise<void> {
  return new Promise((resolve) => inBackground(setTimeout(resolve, durationMs)));
}

/** The promise's value, or undefined after `waitMs`. The work itself goes on. */
export function waitFor<T>(work: Promise<T>, waitMs: number): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(undefined), waitMs);
    work.then(
      (value) => {
        clearTimeout(timer);
        resolve(value);
      },
      (error: unknown) => {
        clearTimeout(timer);
        reject(error);
      },
    );
  });
}

/** Runs work under a deadline of its own, and rejects when that passes. */
export function withDeadline<T>(
  timeoutMs: number,
  work: (deadline: Deadline) => Promise<T>,
): Promise<T> {
  return new Promise((resolve, reject) => {
    const deadline = createDeadline(timeoutMs, reject);
    work(deadline).then(resolve, reject).finally(deadline.clear).catch(reject);
  });
}

/** Holds the process open until background work that a caller awaits is over. */
export async function inForeground<T>(work: Promise<T>): Promise<T> {
  const timer = setInterval(() => {}, 60_000);
  try {
    return await work;
  } finally {
    clearInterval(timer);
  }
}

/** Shows whether work that was begun is still being run. */
export interface Pulse {
  /** The host froze the process meanwhile, or ended the request that the work belonged to. */
  isBroken(): boolean;
  stop(): void;
}

const BEAT_MS = 500;
const MAX_SILENCE_MS = 3000;

/** A host that drops or freezes work tells nobody, but it stops the work's timers too. */
export function createPulse(onBeat?: () => void): Pulse {
  let beatAtMs = Date.now();
  let hasMissed = false;
  const isBroken = (): boolean => (hasMissed ||= Date.now() - beatAtMs > MAX_SILENCE_MS);
  const timer = inBackground(
    setInterval(() => {
      if (!isBroken()) beatAtMs = Date.now();
      onBeat?.();
    }, BEAT_MS),
  );
  return { isBroken, stop: () => clearInterval(timer) };
}

/**
 * Awaits work that never rejects, but that another request may have begun. False if it died with
 * that request: workerd then rejects for whoever waits.
 */
export async function join(work: Promise<unknown>): Promise<boolean> {
  try {
    await work;
    return true;
  } catch {
    return false;
  }
}

/** Runs work once for the items of all the calls of one tick. */
export function inBatches<Item, Result>(
  work: (items: Item[]) => Result | Promise<Result>,
): (items: readonly Item[]) => Promise<Result> {
  let batch: { items: Set<Item>; done: Promise<Result> } | undefined;
  return (given) => {
    const items = batch?.items ?? new Set<Item>();
    for (const item of given) items.add(item);
    batch ??= {
      items,
      done: Promise.resolve().then(() => {
        batch = undefined;
        return work([...items]);
      }),
    };
    return batch.done;
  };
}
