import { Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { methodNotAllowed } from "hono/method-not-allowed";
import type { Freshness } from "../freshness.js";
import { runtimeOf } from "../runtime.js";
import type { Action, Admit, Route, RouterEnv } from "./call.js";
import * as datasets from "./dataset-routes.js";
import { getHistory } from "./history-route.js";
import { scopeOfRequest } from "./input.js";
import { answerPoll } from "./poll.js";
import { HttpError, toHttpError, toResponse } from "./response.js";
import { endNotice, recordLoad, setNotice } from "./write-routes.js";

export interface RouterOptions {
  /** With no slash at its end. */
  basePath: string;
  admit: Admit;
  /** Runs around every route, those that are added later included. */
  middleware?: MiddlewareHandler[];
}

const MAX_BODY_BYTES = 16 * 1024;

function limitBody(): MiddlewareHandler {
  return bodyLimit({
    maxSize: MAX_BODY_BYTES,
    onError() {
      const message = `The body is over ${MAX_BODY_BYTES} bytes.`;
      throw new HttpError(413, "too-large", message, { connection: "close" });
    },
  });
}

const ROUTES: [method: string, path: string, Action, Route][] = [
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
  app.onError((error) => toHttpError(error, runtime.report).toResponse());

  app.get(basePath || "/", async ({ req, env }) => {
    const poll = { url: new URL(req.url), request: () => req.raw, waitUntil: env?.waitUntil };
    return toResponse(await answerPoll(freshness, admit, poll));
  });
  for (const [method, path, action, route] of ROUTES) {
    const enter: MiddlewareHandler<RouterEnv> = async (context, next) => {
      const scope = scopeOfRequest(context);
      const caller = await admit(context.req.raw, { action, scope, isPoll: false });
      context.set("call", { freshness, runtime, caller, scope: { ...scope, ...caller } });
      await next();
    };
    app.on(method, basePath + path, enter, limitBody(), (context) =>
      route(context.get("call"), context),
    );
  }
  return app;
}
