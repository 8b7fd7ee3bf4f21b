import { Hono, type MiddlewareHandler } from "hono";
import { methodNotAllowed } from "hono/method-not-allowed";
import type { Freshness } from "../freshness.js";
import { runtimeOf } from "../runtime.js";
import type { Action, Admit, Route, RouterEnv } from "./call.js";
import * as datasets from "./dataset-routes.js";
import { getHistory } from "./history-route.js";
import { limitBody, scopeOfRequest } from "./input.js";
import { HttpError, respondJson, respondToFault } from "./response.js";
import { endNotice, recordLoad, setNotice } from "./write-routes.js";

export interface RouterOptions {
  /** With no slash at its end. */
  basePath: string;
  admit: Admit;
  /** Runs around every route, those that are added later included. */
  middleware?: MiddlewareHandler[];
}

const getSnapshot: Route = async ({ freshness, scope }, { req, env }) => {
  const check = req.query("check") === "true";
  const waitUntil = env?.waitUntil;
  return respondJson(await freshness.load({ ...scope, check }, waitUntil && { waitUntil }));
};

const ROUTES: [method: string, path: string, Action, Route][] = [
  ["GET", "", "read", getSnapshot],
  ["GET", "/v1/datasets", "read", datasets.listDatasets],
  ["GET", "/v1/datasets/:source", "read", datasets.getDataset],
  ["GET", "/v1/datasets/:source/freshness", "measure", datasets.measureDataset],
  ["GET", "/v1/datasets/:source/history", "history", getHistory],
  ["POST", "/v1/datasets/:source/loads", "record", recordLoad],
  ["PUT", "/v1/datasets/:source/notice", "notice", setNotice],
  ["DELETE", "/v1/datasets/:source/notice", "notice", endNotice],
  ["GET", "/v1/dashboards", "read", datasets.listDashboards],
  ["GET", "/v1/dashboards/:dashboard", "read", datasets.getDashboard],
];

/** The API below `basePath`. `serve` adds its pages to the same router. */
export function createRouter(
  freshness: Freshness,
  { basePath, admit, middleware = [] }: RouterOptions,
): Hono<RouterEnv> {
  const runtime = runtimeOf(freshness);
  const app = new Hono<RouterEnv>({ strict: false });
  app.use(
    ...middleware,
    methodNotAllowed({
      app,
      onMethodNotAllowed(_, methods) {
        const allow = methods.join(", ");
        return new HttpError(405, "bad-method", `Use ${allow}.`, { allow }).toResponse();
      },
    }),
  );
  app.notFound(() => {
    const message = `No such route. The snapshot is at ${basePath || "/"}.`;
    return new HttpError(404, "no-route", message).toResponse();
  });
  app.onError((error) => {
    if (error instanceof HttpError) return error.toResponse();
    return respondToFault(error, runtime.report);
  });

  for (const [method, path, action, route] of ROUTES) {
    const enter: MiddlewareHandler<RouterEnv> = async (context, next) => {
      const scope = scopeOfRequest(context);
      const caller = await admit(context.req.raw, { action, scope, isPoll: route === getSnapshot });
      context.set("call", { freshness, runtime, caller, scope: { ...scope, ...caller } });
      await next();
    };
    app.on(method, basePath + path || "/", enter, limitBody(), (context) =>
      route(context.get("call"), context),
    );
  }
  return app;
}
