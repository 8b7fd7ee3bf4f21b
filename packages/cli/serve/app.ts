import type { MiddlewareHandler } from "hono";
import { compress } from "hono/compress";
import { cors } from "hono/cors";
import { Registry } from "prom-client";
import { registerMetrics } from "../../insights/prometheus.js";
import { createRouter } from "../../server/http/index.js";
import type { Freshness } from "../../server/index.js";
import { recordCreatingLog } from "../record-load.js";
import { API_PATH } from "./access.js";
import { embedRoutes } from "./embed-routes.js";
import { pageRoutes } from "./page-routes.js";
import { respond, respondJson } from "./respond.js";
import type { Site } from "./site.js";

const COMPRESS_ABOVE_BYTES = 16 * 1024;
const WRITES = /\/v1\/datasets\/[^/]*\/(freshness|loads|notice)$/;

/** Lets the named sites read. Writes are left out: no other site's page should hold their token. */
function allowReading(allowedOrigins: string[]): MiddlewareHandler {
  return cors({
    origin: (origin, { req }) =>
      allowedOrigins.includes(origin) && !WRITES.test(req.path) ? origin : null,
    allowMethods: ["GET", "HEAD"],
    allowHeaders: ["authorization"],
    maxAge: 600,
  });
}

/** Everything that `serve` answers. */
export function createApp(site: Site): (request: Request) => Response | Promise<Response> {
  const { freshness, settings, access } = site;
  const recording: Freshness = {
    ...freshness,
    record: (id, options) => recordCreatingLog(freshness, id, options),
  };
  const app = createRouter(
    { freshness: recording, admit: access.admit },
    API_PATH,
    compress({ threshold: COMPRESS_ABOVE_BYTES }),
    allowReading(settings.allowedOrigins),
  );

  const metrics = new Registry();
  registerMetrics(freshness, metrics);
  app.get("/metrics", async ({ req }) => {
    access.requireRead(req.raw);
    return respond(metrics.contentType, await metrics.metrics());
  });
  // A restart would not bring a database back, so this says only that the process answers.
  app.get("/healthz", () => respondJson({ status: "ok" }));
  app.route("/", pageRoutes(site));
  app.route("/", embedRoutes(site));
  return (request) => app.fetch(request);
}
