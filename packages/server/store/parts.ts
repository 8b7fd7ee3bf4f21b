import type { Settings } from "../config/config.js";
import type { Report } from "../errors.js";
import type { Registry } from "../registry/registry.js";

/** What a store is given of its instance. */
export interface StoreParts {
  settings: Settings;
  registry: Registry;
  report: Report;
}
