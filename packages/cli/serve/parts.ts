import type { Monitor } from "../../monitor/index.js";
import type { Freshness } from "../../server/index.js";
import type { Observer } from "../../server/observer.js";
import type { ServeAccess } from "./access.js";
import type { ServeSettings } from "./settings.js";

/** What the routes of `serve` are built on. Each lasts for the whole run, across reloads. */
export interface Parts {
  freshness: Freshness;
  observer: Observer;
  monitor: Monitor;
  settings: ServeSettings;
  access: ServeAccess;
}
