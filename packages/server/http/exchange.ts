import { describeError, type Report } from "../errors.js";

/** A request, in a form that costs little to make from `node:http`. */
export interface Incoming {
  method: string;
  /** The path and query, as they were sent. */
  target: string;
  /** The standard form, built only for `authorize` and for a body. */
  request(): Request;
}

export interface Answer {
  status: number;
  /** JSON text. */
  body: string;
  headers: Record<string, string>;
}

export type Exchange = (incoming: Incoming) => Promise<Answer>;

/** Where `createHandler` leaves its exchange for `toNodeListener`. */
export const EXCHANGE = Symbol.for("freshness-kit.exchange");

const HEADERS = {
  "content-type": "application/json; charset=utf-8",
  "cache-control": "no-store",
  "x-content-type-options": "nosniff",
};

export function answerWithText(body: string): Answer {
  return { status: 200, body, headers: HEADERS };
}

export function answerWith(value: unknown): Answer {
  return answerWithText(JSON.stringify(value));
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

  toAnswer(): Answer {
    const body = JSON.stringify({ error: { code: this.code, message: this.message } });
    return { status: this.status, body, headers: { ...HEADERS, ...this.headers } };
  }
}

/** The answer for anything thrown. What is not a refusal goes to the log and not to the caller. */
export function answerForError(error: unknown, report: Report): Answer {
  if (error instanceof HttpError) return error.toAnswer();
  report(`A request failed: ${describeError(error)}`);
  return new HttpError(500, "internal", "The request failed on the server.").toAnswer();
}
