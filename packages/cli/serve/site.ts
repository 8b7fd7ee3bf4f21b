import type { Freshness } from "../../server/index.js";
import type { Observer } from "../../server/observer.js";
import type { ServeAccess } from "./access.js";
import type { ServeSettings } from "./settings.js";

/** What the routes of `serve` are built on. Each lasts for the whole run, across reloads. */
export interface Site {
  freshness: Freshness;
  observer: Observer;
  settings: ServeSettings;
  access: ServeAccess;
}
