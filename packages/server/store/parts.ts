import type { Settings } from "../config/config.js";
import type { Report } from "../errors.js";
import type { Registry } from "../registry/registry.js";
import type { Guard } from "./guard.js";
import type { Proofs } from "./proofs.js";
import type { Sql } from "./sql.js";

/** What the parts of a store have in common. */
export interface StoreParts {
  settings: Settings;
  registry: Registry;
  report: Report;
  sql: Sql;
  guard: Guard;
  proofs: Proofs;
}
