import type { Monitor } from "../../monitor/index.js";
import type { Freshness, Runtime } from "../../server/shared.js";
import type { ServeAccess } from "./access.js";
import type { ServeSettings } from "./settings.js";

/** What the routes of `serve` are built on. Each lasts for the whole run, across reloads. */
export interface Parts {
  freshness: Freshness;
  runtime: Runtime;
  monitor: Monitor;
  settings: ServeSettings;
  access: ServeAccess;
}
