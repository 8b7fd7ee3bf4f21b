import { describeError, type Report } from "../errors.js";

/** An answer as plain values. Under Node it is written as it is, since a `Response` is slow to build. */
export interface Reply {
  status: number;
  headers: Record<string, string>;
  text: string;
}

export type ReplyOptions = Partial<Pick<Reply, "status" | "headers">>;

/** Nothing may be cached: an old answer would pass for a new one, or reach another tenant. */
export function textReply(type: string, text: string, options: ReplyOptions = {}): Reply {
  const headers = {
    "content-type": type,
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
    ...options.headers,
  };
  return { status: options.status ?? 200, headers, text };
}

export function jsonReply(value: unknown, options?: ReplyOptions): Reply {
  return textReply("application/json; charset=utf-8", JSON.stringify(value), options);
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
}

const INTERNAL = { status: 500, code: "internal", message: "The request failed on the server." };

/** The words of an error that nobody meant go to `report` alone. */
export function errorReply(error: unknown, report: Report): Reply {
  const refusal = error instanceof HttpError ? error : INTERNAL;
  if (refusal === INTERNAL) report(`A request failed: ${describeError(error)}`);
  return jsonReply({ error: { code: refusal.code, message: refusal.message } }, refusal);
}

export function toResponse({ status, headers, text }: Reply): Response {
  const body = new TextEncoder().encode(text);
  const sized = { ...headers, "content-length": `${body.length}` };
  return new Response(body, { status, headers: sized });
}
