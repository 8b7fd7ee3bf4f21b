import type { Monitor } from "../../monitor/index.js";
import type { Freshness, Runtime } from "../../server/shared.js";
import type { Access } from "./access.js";
import type { Settings } from "./settings.js";

/** What the routes of `serve` are built on. Each lasts for the whole run, across reloads. */
export interface Parts {
  freshness: Freshness;
  runtime: Runtime;
  monitor: Monitor;
  settings: Settings;
  access: Access;
}
