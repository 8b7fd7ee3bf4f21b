import { takeTurns } from "../measure.js";

/** `prepare(size)` gives a function that takes one sample. Gives the median at each size. */
export async function atSizes(work, sizes, unit, prepare, turns = 5) {
  const ms = [];
  for (const size of sizes) ms.push((await takeTurns({ one: await prepare(size) }, { turns })).one);
  return [work, sizes, unit, ms];
}

export const numbered = (prefix, count, make) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => [`${prefix}${at}`, make(at)]));
