import { describeError, type Report } from "../errors.js";

export interface ResponseOptions {
  status?: number;
  headers?: Record<string, string>;
}

/** An answer as plain values. Under Node it is written as it is, since a `Response` is slow to build. */
export interface Reply {
  status: number;
  headers: Record<string, string>;
  text: string;
}

/** Nothing may be cached: an old answer would pass for a new one, or reach another tenant. */
function replyOf(type: string, text: string, options: ResponseOptions = {}): Reply {
  const headers = {
    "content-type": type,
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
    ...options.headers,
  };
  return { status: options.status ?? 200, headers, text };
}

export function replyJson(value: unknown, options?: ResponseOptions): Reply {
  return replyOf("application/json; charset=utf-8", JSON.stringify(value), options);
}

export function toResponse({ status, headers, text }: Reply): Response {
  const body = new TextEncoder().encode(text);
  return new Response(body, {
    status,
    headers: { ...headers, "content-length": `${body.length}` },
  });
}

export function respond(type: string, text: string, options?: ResponseOptions): Response {
  return toResponse(replyOf(type, text, options));
}

export function respondJson(value: unknown, options?: ResponseOptions): Response {
  return toResponse(replyJson(value, options));
}

/** A refusal whose message is safe to send. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly headers: Record<string, string> = {},
  ) {
    super(message);
  }

  toResponse(): Response {
    return toResponse(this.toReply());
  }

  toReply(): Reply {
    const { status, code, message, headers } = this;
    return replyJson({ error: { code, message } }, { status, headers });
  }
}

/** The words of an error that nobody meant go to `report` alone. */
export function toHttpError(error: unknown, report: Report): HttpError {
  if (error instanceof HttpError) return error;
  report(`A request failed: ${describeError(error)}`);
  return new HttpError(500, "internal", "The request failed on the server.");
}
