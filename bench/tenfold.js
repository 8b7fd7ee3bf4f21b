import { takeTurns } from "./measure.js";
import { figure } from "./results.js";

const ONLY = new RegExp(process.env.ONLY ?? "");

/**
 * A row for work that has no peer, at its usual size and at ten times that. `prepare(size)` gives a
 * function that takes one sample. `ONLY=lineage` leaves out the rows that do not say so.
 */
export async function tenfold(work, [size, unit], prepare, turns = 3) {
  if (!ONLY.test(work)) return undefined;
  const { ms: usualMs } = await takeTurns({ ms: await prepare(size) }, { turns, turnMs: 30 });
  const { ms: largeMs } = await takeTurns({ ms: await prepare(10 * size) }, { turns });
  return {
    work,
    usual: `${figure(size, unit)}: ${figure(usualMs, "ms")}`,
    "ten times that": figure(largeMs, "ms"),
    "grows by": figure(largeMs / usualMs),
  };
}

export const numbered = (prefix, count, make) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`${prefix}${at}`, make(at)]));
