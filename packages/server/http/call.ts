import type { Freshness, WaitUntil } from "../freshness.js";
import type { Scope } from "../registry/scope.js";
import { runtimeOf, type Runtime } from "../runtime.js";
import { scopeOf } from "./scope.js";
import { errorReply, jsonReply, type Reply } from "./response.js";

/** What a route does. `notice` sets or ends one. */
export type Action = "read" | "measure" | "record" | "history" | "notice";

/** A request as it arrives. */
export interface Incoming {
  url: URL;
  /** What the route's path names. */
  params?: Record<string, string>;
  /** Called only where it is needed, since under Node it is costly to build. */
  request(): Request;
  waitUntil?: WaitUntil | undefined;
}

/** A customer has the key `tenant`, even where it is null. An operator has none. */
export interface Caller {
  tenant?: string | null;
}

/** An instance, and who may use it. */
export interface Api {
  freshness: Freshness;
  /** Says who is calling, or throws an `HttpError`. The scope has no tenant yet. */
  admit: (incoming: Incoming, action: Action, scope: Scope) => Caller | Promise<Caller>;
}

/** A request that has been let in. */
export interface Call {
  freshness: Freshness;
  runtime: Runtime;
  incoming: Incoming;
  caller: Caller;
  /** With the caller's tenant. */
  scope: Scope;
}

/** The way of every request: its scope is read, its caller is let in, and its route gives the JSON. */
export async function answer(
  { freshness, admit }: Api,
  incoming: Incoming,
  action: Action,
  route: (call: Call) => Promise<unknown>,
): Promise<Reply> {
  const runtime = runtimeOf(freshness);
  try {
    const asked = scopeOf(incoming.url, incoming.params);
    const caller = await admit(incoming, action, asked);
    const scope = { ...asked, ...caller };
    return jsonReply(await route({ freshness, runtime, incoming, caller, scope }));
  } catch (error) {
    return errorReply(error, runtime.report);
  }
}

/** The route that pages poll. */
export function getSnapshot({ freshness, scope, incoming }: Call): Promise<unknown> {
  const { url, waitUntil } = incoming;
  const check = url.searchParams.get("check") === "true";
  return freshness.load({ ...scope, check }, waitUntil && { waitUntil });
}
