import * as v from "valibot";
import {
  callback,
  ConfigError,
  fix,
  parseOptions,
  strictOptions,
  trueOrFalse,
} from "../config/options.js";
import { toTenant, type TenantInput } from "../config/tenant.js";
import { describeError } from "../errors.js";
import type { Freshness, WaitUntil } from "../freshness.js";
import type { Scope } from "../registry/scope.js";
import { runtimeOf, type Runtime } from "../runtime.js";
import { answer, getSnapshot, type Action, type Api, type Caller } from "./call.js";
import { SHORTCUT, type Shortcut } from "./node-listener.js";
import { HttpError, toResponse } from "./response.js";
import type { Router } from "./router.js";

export interface HandlerContext {
  /** Lets a check outlive its request. A Worker's `ctx` can be passed as it is. */
  waitUntil?: WaitUntil | undefined;
  /** What Next.js passes. It is not read. */
  params?: unknown;
}

export interface Handler {
  (request: Request, context?: HandlerContext): Promise<Response>;
  // Next.js checks the last signature, and refuses a second parameter that is not its own.
  (request: Request): Promise<Response>;
}

export interface Access {
  action: Action;
  /** The ids that the request would read or write. */
  sources: string[];
  /** From the handler's `tenant` function. Null without one, or where it gave no tenant. */
  tenant: string | null;
}

/** Only `true` lets a request through. */
export type Authorize = (request: Request, access: Access) => boolean | Promise<boolean>;

export type TenantOf = (
  request: Request,
) => TenantInput | null | undefined | Promise<TenantInput | null | undefined>;

interface CommonOptions {
  /** Where the handler is mounted. Default: `"/api/freshness"`. */
  basePath?: string;
}

interface GuardedOptions extends CommonOptions {
  /** Asked before every route. */
  authorize: Authorize;
  /**
   * Whose data a request is about, on every route. If it throws, the request is refused. A handler
   * that has it changes nothing that tenants share.
   *
   * @example tenant: (request) => sessionOf(request).orgId
   */
  tenant?: TenantOf;
  public?: false;
}

interface PublicOptions extends CommonOptions {
  /** Anyone may read every source's name, owner and times. All other actions are closed. */
  public: true;
  authorize?: undefined;
  tenant?: undefined;
}

export type HandlerOptions = GuardedOptions | PublicOptions;

const optionsSchema = strictOptions({
  basePath: v.optional(
    v.custom<string>(
      (path) => typeof path === "string" && /^(\/[^?#\s]*)?$/.test(path),
      fix('give a path such as "/api/freshness"'),
    ),
    "/api/freshness",
  ),
  authorize: v.optional(callback<Authorize>("give a function that returns a boolean")),
  public: v.optional(trueOrFalse, false),
  tenant: v.optional(callback<TenantOf>("give a function from the request to its tenant's id")),
});

function idsIn(runtime: Runtime, { dashboard, sources }: Scope): string[] {
  if (dashboard === undefined) return [...new Set([sources ?? [...runtime.sources.keys()]].flat())];
  return Array.from(runtime.dashboards.get(dashboard)?.keys() ?? [], ({ id }) => id);
}

const admitReaders: Api["admit"] = (_, action) => {
  if (action === "read") return {};
  const advice = `pass authorize to createHandler and return true for the action "${action}"`;
  throw new HttpError(403, "forbidden", `This route is closed; to open it, ${advice}.`);
};

function admitAuthorized(
  runtime: Runtime,
  authorize: Authorize,
  tenantOf?: TenantOf,
): Api["admit"] {
  async function callerOf(request: Request): Promise<Caller> {
    try {
      return tenantOf ? { tenant: toTenant(await tenantOf(request)) } : {};
    } catch (error) {
      runtime.report(`The tenant function refused a request: ${describeError(error)}`);
      throw new HttpError(403, "forbidden", "The tenant of this request could not be found.");
    }
  }

  return async (incoming, action, scope) => {
    const request = incoming.request();
    const caller = await callerOf(request);
    const access = { action, sources: idsIn(runtime, scope), tenant: caller.tenant ?? null };
    if (((await authorize(request, access)) as unknown) === true) return caller;
    const message = `The action "${action}" is not allowed for this request.`;
    throw new HttpError(403, "forbidden", message);
  };
}

function admitOf(runtime: Runtime, options: v.InferOutput<typeof optionsSchema>): Api["admit"] {
  const { authorize, tenant, public: isPublic } = options;
  if (isPublic && tenant) {
    const advice = "cannot go with tenant, whose data is not public; pass authorize in its place";
    throw new ConfigError(["public"], advice);
  }
  if (isPublic && authorize) {
    const advice = 'cannot go with authorize; drop it, and return true for the action "read"';
    throw new ConfigError(["public"], advice);
  }
  if (isPublic) return admitReaders;
  if (authorize) return admitAuthorized(runtime, authorize, tenant);
  const open = ", or { public: true } to show every source's name, owner and times to anyone";
  throw new ConfigError(
    ["authorize"],
    `is missing; pass { authorize: (request) => isSignedIn(request) } to createHandler${tenant ? "" : open}`,
  );
}

/** This form is never valid. It has the compiler say what is missing, in place of a count of arguments. */
export function createHandler(
  freshness: Freshness & "Pass { authorize } or { public: true } as the second argument",
): Handler;
/**
 * The snapshot route and the dataset API, for anything that speaks `Request` and `Response`.
 *
 * @example export const GET = createHandler(freshness, { authorize: isSignedIn });
 */
export function createHandler(freshness: Freshness, options: HandlerOptions): Handler;
export function createHandler(freshness: Freshness, options?: HandlerOptions): Handler {
  const runtime = runtimeOf(freshness);
  const parsed = parseOptions(optionsSchema, options ?? {});
  const api = { freshness, admit: admitOf(runtime, parsed) };
  // The router matches decoded paths.
  const basePath = decodeURI(parsed.basePath).replace(/\/$/, "");
  const snapshotPath = basePath || "/";
  const shortcut: Shortcut = (method, incoming) =>
    method === "GET" && incoming.url.pathname === snapshotPath
      ? answer(api, incoming, "read", getSnapshot)
      : undefined;
  let router: Router | undefined;

  async function handle(request: Request, context?: HandlerContext): Promise<Response> {
    const waitUntil = context?.waitUntil?.bind(context);
    const incoming = { url: new URL(request.url), request: () => request, waitUntil };
    const reply = await shortcut(request.method, incoming);
    if (reply) return toResponse(reply);
    // Not at the top: most apps use no other route, and would start slower for it.
    router ??= (await import("./router.js")).createRouter(api, basePath);
    return router.fetch(request, { waitUntil });
  }
  return Object.assign(handle, { [SHORTCUT]: shortcut });
}
