import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import { isRecord, parseOptions, strictOptions } from "../../server/config/options.js";
import { withDeadline } from "../../server/timers.js";
import { DeliveryError } from "../alert.js";
import { digest } from "../digest.js";

export interface EndpointOptions {
  /** A secret: it reaches no log and no store. A user and password in it are sent as Basic. */
  url: string | URL;
  /** Sent with every request, such as `Authorization`. */
  headers?: Record<string, string>;
}

export interface Endpoint {
  url: URL;
  headers: Headers;
}

const TIMEOUT_MS = 10_000;
const MAX_INLINE_WAIT_MS = 2000;
/** The answers that find fault with the request's body. Any other may be the address or the login. */
const REFUSALS = [400, 409, 413, 415, 422];

function isHttpUrl(value: unknown): boolean {
  return URL.canParse(String(value)) && /^https?:$/.test(new URL(String(value)).protocol);
}

function areHeaders(value: unknown): boolean {
  try {
    return (
      isRecord(value) &&
      !Object.values(value).includes(undefined) &&
      !!new Headers(value as HeadersInit)
    );
  } catch {
    return false;
  }
}

/** Unlike other options, these are never quoted in an error. */
const endpointEntries = {
  url: v.custom<string | URL>(isHttpUrl, ({ input }) =>
    input
      ? 'is not a URL; give one that starts with "https://"'
      : "is missing; give the receiver's URL",
  ),
  headers: v.optional(
    v.custom<Record<string, string>>(areHeaders, "must map names to values of one line of text"),
  ),
};

/** Reads a notifier's options, or the URL that is short for them. */
export function parseEndpoint<T extends v.ObjectEntries>(
  name: string,
  option: unknown,
  entries: T,
): Endpoint & { options: v.InferOutput<v.ObjectSchema<T, undefined>> } {
  const schema: v.GenericSchema = strictOptions(
    { ...entries, ...endpointEntries } as v.ObjectEntries,
    { url: "give the receiver's URL" },
  );
  const input = isRecord(option) && !(option instanceof URL) ? option : { url: option };
  const options = parseOptions(schema, input, [name]) as EndpointOptions;
  const url = new URL(options.url);
  const headers = new Headers(options.headers);
  headers.set("content-type", "application/json");
  if (url.username || url.password) {
    // fetch refuses such a URL, in an error that quotes it.
    const login = unescape(`${url.username}:${url.password}`);
    headers.set("authorization", `Basic ${btoa(login)}`);
    url.username = url.password = "";
  }
  return { url, headers, options: options as never };
}

/** Too short to give the URL away, even to someone who logs the notifier. */
export function idOf(name: string, { url }: Endpoint): string {
  return `${name} ${digest(url.href, 8)}`;
}

function retryAfterOf({ headers }: Response): number | undefined {
  const value = headers.get("retry-after")?.trim() ?? "";
  const waitMs = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return waitMs >= 0 ? waitMs : undefined;
}

/** Reads one chunk at most. Only a bare code such as Slack's is kept: a page may echo the URL. */
async function codeIn({ body }: Response): Promise<string> {
  const reader = body?.getReader();
  const first = await reader?.read().catch(() => undefined);
  await reader?.cancel().catch(() => {});
  const text = new TextDecoder().decode(first?.value?.subarray(0, 100));
  return /^[a-z]+(_[a-z]+){1,5}$/.test(text) ? ` (${text})` : "";
}

async function request(url: URL, init: RequestInit): Promise<Response> {
  try {
    return await fetch(url, init);
  } catch (error) {
    // The messages of fetch name the host.
    const { name, cause } = error as { name: string; cause?: { code?: unknown } };
    throw new DeliveryError(
      `the request failed (${typeof cause?.code === "string" ? cause.code : name})`,
    );
  }
}

async function exchange(url: URL, init: RequestInit, mayWait = true): Promise<Headers> {
  const response = await request(url, init);
  const { ok, status } = response;
  if (ok) {
    await response.body?.cancel().catch(() => {});
    return response.headers;
  }
  const code = await codeIn(response);
  const retryAfterMs = retryAfterOf(response) ?? (status === 429 ? 5000 : undefined);
  // Slack takes a message a second. Waiting here lets one run of a cron job deliver a burst.
  if (status === 429 && mayWait && (retryAfterMs ?? Infinity) <= MAX_INLINE_WAIT_MS) {
    await sleep(retryAfterMs);
    return exchange(url, init, false);
  }
  const advice = status >= 300 && status < 400 ? "; give the URL that it redirects to" : "";
  throw new DeliveryError(`the receiver answered ${status}${code}${advice}`, {
    retryAfterMs,
    isRefusal: REFUSALS.includes(status),
  });
}

/** Posts JSON, and gives the answer's headers. Anything but a 2xx rejects, and a redirect is not followed. */
export function post(
  { url, headers }: Endpoint,
  body: string,
  given?: AbortSignal,
): Promise<Headers> {
  return withDeadline(TIMEOUT_MS, (deadline) => {
    const signal = given ? AbortSignal.any([deadline.signal, given]) : deadline.signal;
    return exchange(url, { method: "POST", headers, body, redirect: "manual", signal });
  });
}
