import { HttpError } from "./response.js";

/** Fails when it is read, so that a request is authorized first, and other routes are not hurt. */
function refusing(error: HttpError): ReadableStream {
  return new ReadableStream({ pull: (stream) => stream.error(error) }, { highWaterMark: 0 });
}

/** The body of a request whose stream a framework has read, from what it made of it. */
export function restoreBody(headers: Headers, parsed: unknown): BodyInit | null {
  if (!headers.has("transfer-encoding") && !Number(headers.get("content-length"))) return null;
  if (typeof parsed === "string" || parsed instanceof Uint8Array) return parsed as BodyInit;
  if (parsed === undefined) {
    const advice =
      "Under Fastify, give the listener request and reply, not their raw; elsewhere, mount it before what reads bodies";
    const message = `The server read the body before the handler could. ${advice}.`;
    return refusing(new HttpError(500, "body-already-read", message));
  }
  // A form parser turns the "+" of an offset into a space, so its result cannot be trusted.
  if (/form-(urlencoded|data)/i.test(headers.get("content-type") ?? "")) {
    const advice = "send it as Content-Type: application/json";
    const message = `A form parser, such as express.urlencoded(), has read the body; ${advice}.`;
    return refusing(new HttpError(415, "not-json", message));
  }
  return JSON.stringify(parsed);
}
