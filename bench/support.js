import { createJiti } from "jiti";

const jiti = createJiti(import.meta.url);

/** A module of the live tests' support code, which starts the real servers. */
export const support = (name) => jiti.import(`../test/live/support/${name}.ts`);

/** A module of the tests that stands in for a warehouse, on loopback. */
export const standIn = (name) => jiti.import(`../test/databases/stand-ins/${name}.ts`);
