import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import { createReport } from "../errors.js";
import type { Incoming } from "./call.js";
import { restoreBody } from "./node-body.js";
import { errorReply, HttpError, toResponse, type Reply } from "./response.js";

/** Pages poll often, so a handler answers that without its router. Undefined for any other request. */
export type Shortcut = (method: string, incoming: Incoming) => Promise<Reply> | undefined;

/** Registered, since a bundler may give the handler and its listener separate copies of this file. */
export const SHORTCUT = Symbol.for("freshness-kit.shortcut");

/** With what Express and Connect add. */
type NodeRequest = IncomingMessage & { originalUrl?: string; body?: unknown };

interface FastifyRequest {
  raw: IncomingMessage;
  body?: unknown;
}

interface FastifyReply {
  raw: ServerResponse;
  hijack(): unknown;
  getHeaders(): OutgoingHttpHeaders | Record<string, OutgoingHttpHeaders[string]>;
}

export type NodeListener = (
  request: IncomingMessage | FastifyRequest,
  response: ServerResponse | FastifyReply,
) => void;

/** Express takes the path that it mounts a listener at off `url`. */
function urlOf(adapted: Request, { originalUrl }: NodeRequest): URL {
  const url = new URL(adapted.url);
  return originalUrl?.startsWith("/") ? new URL(url.origin + originalUrl) : url;
}

/** The adapter's own request only imitates one: a session library could not copy it. */
function toRequest(adapted: Request, url: URL, incoming: NodeRequest): Request {
  const { method } = adapted;
  const headers = new Headers([...adapted.headers]);
  if (method === "GET" || method === "HEAD") return new Request(url, { method, headers });
  const isRead = incoming.readableDidRead || incoming.readableEnded;
  const body = isRead ? restoreBody(headers, incoming.body) : adapted.body;
  // A parser may have inflated the body.
  if (isRead) headers.delete("content-length");
  return new Request(url, { method, headers, body, duplex: "half" } as RequestInit);
}

function takeOver(reply: FastifyReply): ServerResponse {
  reply.hijack();
  for (const [name, value] of Object.entries(reply.getHeaders())) {
    if (value !== undefined) reply.raw.setHeader(name, value);
  }
  return reply.raw;
}

type FetchHandler = (request: Request) => Response | Promise<Response>;

async function adapt(
  handler: FetchHandler & { [SHORTCUT]?: Shortcut },
): Promise<(incoming: IncomingMessage, outgoing: ServerResponse) => Promise<void>> {
  // Not at the top: they load node:http, and the rest of this entry runs where there is none.
  const { getRequestListener, RequestError } = await import("@hono/node-server");
  const { RESPONSE_ALREADY_SENT } = await import("@hono/node-server/utils/response");
  const report = createReport();

  async function listen(adapted: Request, bindings: object): Promise<Response> {
    const { incoming, outgoing } = bindings as { incoming: NodeRequest; outgoing: ServerResponse };
    const url = urlOf(adapted, incoming);
    const request = (): Request => toRequest(adapted, url, incoming);
    const answer = await (handler[SHORTCUT]?.(adapted.method, { url, request }) ??
      handler(request()));
    // A timeout middleware may have answered in the meantime.
    if (outgoing.headersSent) return RESPONSE_ALREADY_SENT;
    if ("body" in answer) return answer;
    const { status, headers, text } = answer;
    outgoing.writeHead(status, { ...headers, "content-length": Buffer.byteLength(text) }).end(text);
    return RESPONSE_ALREADY_SENT;
  }

  function errorHandler(error: unknown): Response {
    const badHost = new HttpError(400, "bad-host", "The host or the path is malformed.");
    return toResponse(errorReply(error instanceof RequestError ? badHost : error, report));
  }
  const options = { hostname: "localhost", overrideGlobalObjects: false, errorHandler };
  return getRequestListener(listen, options);
}

/**
 * Fits a handler to `node:http`, Express, Fastify and Vite. Mount it at the handler's `basePath`.
 *
 * @example app.use("/api/freshness", toNodeListener(handler)); // Express
 * @example app.all("/api/freshness*", toNodeListener(handler)); // Fastify
 */
export function toNodeListener(handler: FetchHandler): NodeListener {
  const adapted = adapt(handler);
  return (request, response) => {
    const incoming =
      "raw" in request ? Object.assign(request.raw, { body: request.body }) : request;
    const outgoing = "hijack" in response ? takeOver(response) : response;
    void adapted.then((listener) => listener(incoming, outgoing));
  };
}
