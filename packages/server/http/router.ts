import { Hono, type Context, type MiddlewareHandler } from "hono";
import { methodNotAllowed } from "hono/method-not-allowed";
import { runtimeOf } from "../runtime.js";
import { answer, getSnapshot, type Action, type Api, type Call, type Incoming } from "./call.js";
import * as datasets from "./dataset-routes.js";
import { getHistory } from "./history-route.js";
import { errorReply, HttpError, toResponse } from "./response.js";
import { endNotice, recordLoad, setNotice } from "./write-routes.js";

type Route = (call: Call, context: Context) => Promise<unknown>;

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

export type Router = Hono<{ Bindings: Pick<Incoming, "waitUntil"> }>;

/**
 * The API below `basePath`, which has no slash at its end. `serve` adds its pages to the same router,
 * and its `middleware` runs around all of them.
 */
export function createRouter(
  api: Api,
  basePath: string,
  ...middleware: MiddlewareHandler[]
): Router {
  const { report } = runtimeOf(api.freshness);
  const refuse = (error: unknown): Response => toResponse(errorReply(error, report));
  function onMethodNotAllowed(_: Context, methods: string[]): Response {
    const allow = methods.join(", ");
    return refuse(new HttpError(405, "bad-method", `Use ${allow}.`, { allow }));
  }
  const noRoute = `No such route. The snapshot is at ${basePath || "/"}.`;

  const app: Router = new Hono({ strict: false });
  app.use(...middleware, methodNotAllowed({ app, onMethodNotAllowed }));
  app.notFound(() => refuse(new HttpError(404, "no-route", noRoute)));
  app.onError(refuse);
  for (const [method, path, action, route] of ROUTES) {
    app.on(method, basePath + path || "/", async (context) => {
      const { req, env } = context;
      const incoming = {
        url: new URL(req.url),
        params: req.param(),
        request: () => req.raw,
        ...env,
      };
      return toResponse(await answer(api, incoming, action, (call) => route(call, context)));
    });
  }
  return app;
}
