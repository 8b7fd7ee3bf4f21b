import type { Context } from "hono";
import { show } from "../config/options.js";
import type { Source } from "../config/source.js";
import type { Freshness, WaitUntil } from "../freshness.js";
import type { Scope } from "../registry/scope.js";
import type { Runtime } from "../runtime.js";
import { HttpError } from "./response.js";

/** What a route does. `notice` sets or ends one. */
export type Action = "read" | "measure" | "record" | "history" | "notice";

/** A customer has the key `tenant`, even where it is null. An operator has none. */
export interface Caller {
  tenant?: string | null;
}

export interface Purpose {
  action: Action;
  /** As the request names it, so without a tenant. */
  scope: Scope;
  /** The snapshot route, which is all that a page needs. */
  isPoll: boolean;
}

/** Says who is calling, or throws an `HttpError`. */
export type Admit = (request: Request, purpose: Purpose) => Caller | Promise<Caller>;

/** For a public handler. */
export const admitReaders: Admit = (_, { action }) => {
  if (action === "read") return {};
  const advice = `pass authorize to createHandler and return true for the action "${action}"`;
  throw new HttpError(403, "forbidden", `This route is closed; to open it, ${advice}.`);
};

export interface RouterEnv {
  Bindings: { waitUntil?: WaitUntil | undefined };
  Variables: { call: Call };
}

/** A request that has been let in. */
export interface Call {
  freshness: Freshness;
  runtime: Runtime;
  caller: Caller;
  /** With the caller's tenant. */
  scope: Scope;
}

export type Route = (call: Call, context: Context<RouterEnv>) => Promise<Response>;

export function requireSource(runtime: Runtime, id: string): Source {
  const source = runtime.sources.get(id);
  if (source) return source;
  throw new HttpError(404, "not-found", `No dataset ${show(id)} is configured.`);
}

/** The source that the path names. */
export function sourceOf({ runtime, scope }: Call): Source {
  return requireSource(runtime, String(scope.sources));
}

/** For routes that have no `unknown` to answer with. */
export function requireTenant({ caller }: Call, { id, isPerTenant }: Source): void {
  if (!isPerTenant || caller.tenant != null) return;
  throw new HttpError(403, "no-tenant", `${show(id)} is per tenant, and this request has none.`);
}

/** A request with no tenant may be a customer's too, such as one who has yet to join a workspace. */
export function requireOperator({ caller }: Call, what: string): void {
  if (!("tenant" in caller)) return;
  const advice = "use a handler that has no tenant function";
  throw new HttpError(403, "shared", `All tenants see ${what}; to change it, ${advice}.`);
}
