import { createJiti } from "jiti";

/** A module of the live tests' support code, which starts the real servers. */
export const support = (name) =>
  createJiti(import.meta.url).import(`../test/live/support/${name}.ts`);
