import { describeError, type Report } from "../errors.js";

export interface ResponseOptions {
  status?: number;
  headers?: Record<string, string>;
}

/** Nothing may be cached: an old answer would pass for a new one, or reach another tenant. */
export function respond(type: string, text: string, options: ResponseOptions = {}): Response {
  const body = new TextEncoder().encode(text);
  return new Response(body, {
    status: options.status ?? 200,
    headers: {
      "content-type": type,
      "content-length": String(body.length),
      "cache-control": "no-store",
      "x-content-type-options": "nosniff",
      ...options.headers,
    },
  });
}

export function respondJson(value: unknown, options?: ResponseOptions): Response {
  return respond("application/json; charset=utf-8", JSON.stringify(value), options);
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
    const { status, code, message, headers } = this;
    return respondJson({ error: { code, message } }, { status, headers });
  }
}

/** For an error that nobody meant. Its words go to `report` alone. */
export function respondToFault(error: unknown, report: Report): Response {
  report(`A request failed: ${describeError(error)}`);
  return new HttpError(500, "internal", "The request failed on the server.").toResponse();
}
