import type { IncomingMessage, ServerResponse } from "node:http";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { Registry } from "prom-client";
import { registerMetrics } from "../../insights/prometheus.js";
import {
  answerForError,
  createHandler,
  HttpError,
  runtimeOf,
  toNodeListener,
  type Answer,
  type Freshness,
  type NodeListener,
} from "../../server/shared.js";
import { recordCreatingLog } from "../record-load.js";
import { createAccess, crossOriginHeaders, refusal } from "./access.js";
import { PAGES, STATUS_PAGE } from "./pages.js";
import type { Settings } from "./settings.js";

const API = "/api/freshness";
const WRITES = /^\/api\/freshness\/v1\/datasets\/[^/]*\/(freshness|loads)\/?$/;
const GZIP_ABOVE = 16 * 1024;

async function send(
  request: IncomingMessage,
  response: ServerResponse,
  answer: Answer,
): Promise<void> {
  const isZipped =
    answer.body.length > GZIP_ABOVE &&
    /\bgzip\b(?!;q=0(?![.\d]*[1-9]))/.test(request.headers["accept-encoding"] ?? "");
  const body = isZipped ? await promisify(gzip)(answer.body, { level: 1 }) : answer.body;
  response.writeHead(answer.status, {
    ...answer.headers,
    ...(isZipped && { "content-encoding": "gzip" }),
    "content-length": Buffer.byteLength(body),
    "x-content-type-options": "nosniff",
  });
  response.end(body);
}

/** Each handler allows its own actions only, so a path that `WRITES` misses gains nothing. */
function createApi(freshness: Freshness): Record<"snapshot" | "read" | "write", NodeListener> {
  const recording: Freshness = {
    ...freshness,
    record: (id, options) => recordCreatingLog(freshness, id, options),
  };
  const allowing = (...actions: string[]): NodeListener =>
    toNodeListener(
      createHandler(recording, { authorize: (_, { action }) => actions.includes(action) }),
    );
  return {
    // With no `authorize` to call, the busiest route builds no Request.
    snapshot: toNodeListener(createHandler(freshness)),
    read: allowing("read", "history"),
    write: allowing("measure", "record"),
  };
}

/** Everything that `serve` answers, for one instance. */
export function createListener(freshness: Freshness, settings: Settings): NodeListener {
  const { report } = runtimeOf(freshness);
  const access = createAccess(settings);
  const api = createApi(freshness);
  const registry = new Registry();
  registerMetrics(freshness, registry);

  /** Gives nothing where the API has taken the request. */
  function route(
    request: IncomingMessage,
    response: ServerResponse,
  ): Answer | Promise<Answer> | void {
    const { method, url = "/" } = request;
    const [path = ""] = url.split("?", 1);
    const query = new URLSearchParams(url.slice(path.length));
    const isWrite = WRITES.test(path);
    response.setHeader("vary", "origin, accept-encoding");
    if (!isWrite) {
      for (const header of crossOriginHeaders(request, settings)) response.setHeader(...header);
    }
    if (method === "OPTIONS") return void response.writeHead(204).end();

    if (path === API || path.startsWith(`${API}/`)) {
      const right = isWrite ? "write" : "read";
      if (!access(request, query)[right]) throw refusal(right, settings);
      return api[path === API ? "snapshot" : right](request, response);
    }

    const page = PAGES.find((known) => known.path.test(path));
    if (!page) throw new HttpError(404, "no-route", `No such route. The API is at ${API}.`);
    if (method !== "GET" && method !== "HEAD") {
      throw new HttpError(405, "bad-method", "Use GET.", { allow: "GET" });
    }
    if (!page.isOpen && !access(request, query).read) {
      const error = refusal("read", settings);
      if (path !== "/") throw error;
      // The page asks for the token, or uses the one that this browser was given before.
      return { ...STATUS_PAGE, status: 401, headers: { ...STATUS_PAGE.headers, ...error.headers } };
    }
    return page.answer({ freshness, registry, parts: page.path.exec(path)!.slice(1), query });
  }

  return (request, response) => {
    new Promise<Answer | void>((resolve) => resolve(route(request, response)))
      .catch((error: unknown) => answerForError(error, report))
      .then((answer) => answer && send(request, response, answer))
      .catch(() => response.destroy());
  };
}
