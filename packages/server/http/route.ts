import type { Freshness } from "../freshness.js";
import { show } from "../config/options.js";
import type { Runtime } from "../runtime.js";
import type { Scope } from "../registry/scope.js";
import type { Source } from "../config/source.js";
import { HttpError, type Answer, type Incoming } from "./exchange.js";

export type Action = "read" | "measure" | "record" | "history";

export interface Call {
  freshness: Freshness;
  runtime: Runtime;
  incoming: Incoming;
  query: URLSearchParams;
  /** The id in the path, for routes that have one. */
  id: string;
  scope: Scope;
}

export interface Route {
  method: "GET" | "POST";
  /** Below the base path. Its one group is the id. */
  path: RegExp;
  action: Action;
  /** What the id in the path names. Without it, the scope comes from the query. */
  names?: "source" | "dashboard";
  answer(call: Call): Promise<Answer>;
}

export function sourceOf({ runtime, id }: Call): Source {
  const source = runtime.config.sources.get(id);
  if (source) return source;
  throw new HttpError(404, "not-found", `No dataset ${show(id)} is configured.`);
}
