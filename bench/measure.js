import { fork } from "node:child_process";
import { once } from "node:events";

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export async function timeOnce(work) {
  const startedMs = performance.now();
  await work();
  return performance.now() - startedMs;
}

/** Each contender gives one sample a call. They take turns, and the first turn only warms up. */
export async function takeTurns(contenders, { turns = 9, turnMs = 0 } = {}) {
  const samples = new Map(Object.keys(contenders).map((name) => [name, []]));
  for (let turn = 0; turn <= turns; turn++) {
    for (const [name, sample] of Object.entries(contenders)) {
      const endsAtMs = performance.now() + turnMs;
      do {
        const value = await sample();
        if (turn > 0) samples.get(name).push(value);
      } while (performance.now() < endsAtMs);
    }
  }
  return Object.fromEntries([...samples].map(([name, values]) => [name, median(values)]));
}

export const timed = (work) => () => timeOnce(work);

/** A clock that runs, and can be moved on, so that hours of checks take seconds. */
export function createClock(aheadMs = 0) {
  return { now: () => Date.now() + aheadMs, skip: (ms) => void (aheadMs += ms) };
}

/** Starts a script of `children/`, and gives it with its first message. */
export async function startChild(name, ...args) {
  const child = fork(new URL(`children/${name}.js`, import.meta.url), args, {
    stdio: ["ignore", "ignore", "inherit", "ipc"],
    execArgv: ["--no-warnings", "--expose-gc"],
  });
  const died = once(child, "exit").then(([code]) => [new Error(`${name} exited with ${code}`)]);
  const [message] = await Promise.race([once(child, "message"), died]);
  if (message instanceof Error) throw message;
  return { child, message };
}

export async function runChild(name, ...args) {
  const { child, message } = await startChild(name, ...args);
  child.kill();
  return message;
}
