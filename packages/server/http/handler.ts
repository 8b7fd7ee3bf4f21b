import * as v from "valibot";
import type { Freshness } from "../freshness.js";
import { callback, fix, parseOptions, strictOptions } from "../config/options.js";
import { runtimeOf } from "../runtime.js";
import type { Scope } from "../registry/scope.js";
import { datasetRoutes } from "./dataset-routes.js";
import {
  answerForError,
  EXCHANGE,
  HttpError,
  type Answer,
  type Exchange,
  type Incoming,
} from "./exchange.js";
import { historyRoute } from "./history-route.js";
import { idFromPath, scopeFromQuery } from "./input.js";
import type { Action, Route } from "./route.js";
import { snapshotRoute } from "./snapshot-route.js";

export type Handler = (request: Request) => Promise<Response>;

/** Only `true` lets a request through. `sources` holds the ids that it would read or write. */
export type Authorize = (
  request: Request,
  access: { action: Action; sources: string[] },
) => boolean | Promise<boolean>;

export interface HandlerOptions {
  /** Where the handler is mounted. Default: `"/api/freshness"`. */
  basePath?: string;
  /** Without it, only `read` is open. */
  authorize?: Authorize;
}

const ROUTES: Route[] = [snapshotRoute, ...datasetRoutes, historyRoute];

const optionsSchema = strictOptions({
  basePath: v.optional(
    v.custom<string>(
      (path) => typeof path === "string" && /^(\/[^?#\s]*)?$/.test(path),
      fix('give a path such as "/api/freshness"'),
    ),
    "/api/freshness",
  ),
  authorize: v.optional(callback<Authorize>("give a function that returns a boolean")),
});

function withoutEndSlash(path: string): string {
  return path.endsWith("/") ? path.slice(0, -1) : path;
}

function findRoute(method: string, path: string, basePath: string): [Route, id: string] {
  const below = withoutEndSlash(path.slice(basePath.length));
  const route = path.startsWith(basePath)
    ? ROUTES.find((known) => known.path.test(below))
    : undefined;
  if (!route) {
    throw new HttpError(404, "no-route", `No such route. The snapshot is at ${basePath || "/"}.`);
  }
  if (route.method !== (method === "HEAD" ? "GET" : method)) {
    throw new HttpError(405, "bad-method", `Use ${route.method}.`, { allow: route.method });
  }
  return [route, route.names ? idFromPath(route.path.exec(below)![1]!) : ""];
}

/**
 * The snapshot route and the dataset API, for anything that speaks `Request` and `Response`.
 *
 * @example export const GET = createHandler(freshness);
 */
export function createHandler(freshness: Freshness, options: HandlerOptions = {}): Handler {
  const runtime = runtimeOf(freshness);
  const { authorize, basePath: mount } = parseOptions(optionsSchema, options);
  const basePath = withoutEndSlash(mount);

  async function admit(incoming: Incoming, action: Action, scope: Scope): Promise<void> {
    if (!authorize) {
      const advice = `pass authorize to createHandler and return true for the action "${action}"`;
      throw new HttpError(403, "forbidden", `This route is closed; to open it, ${advice}.`);
    }
    const { items, members, dashboard } = runtime.scopes.select(scope);
    const sources = (dashboard === null ? items : members).map((item) =>
      "slot" in item ? item.slot.source.id : item.id,
    );
    const verdict: unknown = await authorize(incoming.request(), { action, sources });
    if (verdict !== true) {
      throw new HttpError(
        403,
        "forbidden",
        `The action "${action}" is not allowed for this request.`,
      );
    }
  }

  const exchange: Exchange = async (incoming): Promise<Answer> => {
    try {
      const { method, target } = incoming;
      const queryAt = target.includes("?") ? target.indexOf("?") : target.length;
      const [route, id] = findRoute(method, target.slice(0, queryAt), basePath);
      const query = new URLSearchParams(target.slice(queryAt));
      const inPath = route.names === "dashboard" ? { dashboard: id } : { sources: [id] };
      const scope = route.names ? inPath : scopeFromQuery(query);
      if (authorize || route.action !== "read") await admit(incoming, route.action, scope);
      return await route.answer({ freshness, runtime, incoming, query, id, scope });
    } catch (error) {
      return answerForError(error, runtime.report);
    }
  };

  const handler: Handler = async (request) => {
    const { pathname, search } = new URL(request.url);
    const { method } = request;
    const { body, ...init } = await exchange({
      method,
      target: pathname + search,
      request: () => request,
    });
    return new Response(method === "HEAD" ? null : body, init);
  };
  return Object.assign(handler, { [EXCHANGE]: exchange });
}
