import type { Cache } from "./registry/cache.js";
import type { Config } from "./config/config.js";
import type { Report } from "./errors.js";
import { ConfigError, fix } from "./config/options.js";
import type { Scopes } from "./registry/scope.js";
import type { Sharing } from "./store/sharing.js";
import type { Store } from "./store/store.js";

/** The inside of an instance, for the handler, the monitor and the command line. Not public. */
export interface Runtime {
  config: Config;
  scopes: Scopes;
  cache: Cache;
  store: Store | undefined;
  sharing: Sharing | undefined;
  report: Report;
}

/** A registered symbol, since a bundler may give a route and a loader separate copies of this file. */
export const RUNTIME = Symbol.for("freshness-kit.runtime");

export function runtimeOf(freshness: object): Runtime {
  const runtime = (freshness as { [RUNTIME]?: Runtime } | undefined)?.[RUNTIME];
  if (runtime) return runtime;
  const advice = fix("pass what createFreshness returned");
  throw new ConfigError(["freshness"], advice({ input: freshness }));
}
