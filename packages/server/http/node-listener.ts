import type { IncomingMessage, ServerResponse } from "node:http";
import { createReport } from "../errors.js";
import { answerForError, EXCHANGE, HttpError, type Answer, type Exchange } from "./exchange.js";
import type { Handler } from "./handler.js";

/** With what Express and Connect add. */
type NodeRequest = IncomingMessage & { originalUrl?: string; body?: unknown };

export type NodeListener = (request: IncomingMessage, response: ServerResponse) => void;

function bodyOf(request: NodeRequest): unknown {
  if (request.method === "GET" || request.method === "HEAD") return null;
  if (!request.readableEnded) return request.iterator({ destroyOnReturn: false });
  // A body parser was here first.
  const { body } = request;
  return typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body);
}

function toRequest(request: NodeRequest, target: string): Request {
  const headers = new Headers();
  for (const [name, value] of Object.entries(request.headers)) {
    // HTTP/2 has pseudo-headers such as ":path".
    if (!name.startsWith(":")) headers.set(name, String(value));
  }
  const origin = `${"encrypted" in request.socket ? "https" : "http"}://${request.headers.host ?? "localhost"}`;
  if (!URL.canParse(origin)) throw new HttpError(400, "bad-host", "The Host header is malformed.");
  const init = { method: request.method, headers, body: bodyOf(request), duplex: "half" };
  return new Request(new URL(origin).origin + target, init as RequestInit);
}

function send(response: ServerResponse, { status, headers, body }: Answer): void {
  response.writeHead(status, { ...headers, "content-length": Buffer.byteLength(body) }).end(body);
}

async function relay(response: ServerResponse, answer: Response): Promise<void> {
  const body = new Uint8Array(await answer.arrayBuffer());
  for (const [name, value] of answer.headers) response.appendHeader(name, value);
  response.statusCode = answer.status;
  response.end(body);
}

/**
 * Fits a handler to `node:http`, Express and Vite. Mount it at the handler's `basePath`.
 *
 * @example app.use("/api/freshness", toNodeListener(createHandler(freshness)));
 */
export function toNodeListener(handler: Handler): NodeListener {
  // Building a Request and a Response costs several times more than a cached snapshot, so our own
  // handlers are called without them.
  const exchange = (handler as { [EXCHANGE]?: Exchange })[EXCHANGE];
  const report = createReport();

  async function serve(request: NodeRequest, response: ServerResponse): Promise<void> {
    const target = request.originalUrl ?? request.url ?? "/";
    let built: Request | undefined;
    const build = (): Request => (built ??= toRequest(request, target));
    if (!exchange) return relay(response, await handler(build()));
    send(response, await exchange({ method: request.method ?? "GET", target, request: build }));
  }

  return (request, response) => {
    serve(request, response).catch((error: unknown) => {
      // A timeout middleware may have answered in the meantime.
      if (!response.headersSent) send(response, answerForError(error, report));
    });
  };
}
