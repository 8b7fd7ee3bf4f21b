import type { InstanceParts } from "../registry/registry.js";
import type { Guard } from "./guard.js";
import type { Proofs } from "./proofs.js";
import type { Sql } from "./sql.js";

/** What the parts of a store have in common. */
export interface StoreParts extends InstanceParts {
  sql: Sql;
  guard: Guard;
  proofs: Proofs;
}
