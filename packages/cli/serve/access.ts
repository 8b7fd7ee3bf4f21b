import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { HttpError } from "../../server/shared.js";
import { isLoopback, type Settings } from "./settings.js";

export interface Rights {
  read: boolean;
  /** To record a load, or to have a source measured past the cache. */
  write: boolean;
}

/** Throws an `HttpError` for a request that may not even be told what it lacks. */
export type Access = (request: IncomingMessage, query: URLSearchParams) => Rights;

const digest = (text: string): Buffer => createHash("sha256").update(text).digest();

/** Digests have one length, so the comparison tells nothing of the token, not even its length. */
function matcherOf(token: string | undefined): (given: string | null | undefined) => boolean {
  const expected = token && digest(token);
  return (given) => Boolean(expected && given && timingSafeEqual(digest(given), expected));
}

/** Browsers say where a request comes from; other clients say nothing, and are nobody's tool. */
function isFromAnotherSite({ headers }: IncomingMessage): boolean {
  const site = headers["sec-fetch-site"];
  if (site !== undefined) return site !== "same-origin" && site !== "none";
  const from = headers.origin ?? headers.referer;
  return from !== undefined && (!URL.canParse(from) || new URL(from).host !== headers.host);
}

export function createAccess({ readToken, writeToken, allowedHosts }: Settings): Access {
  const isReadToken = matcherOf(readToken);
  const isWriteToken = matcherOf(writeToken);

  return (request, query) => {
    const bearer = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1];
    // Only the read token may travel in a URL, where a + that nobody encoded arrives as a space.
    const inUrl = query.get("token")?.replaceAll(" ", "+");
    if (readToken) {
      return { read: isReadToken(bearer) || isReadToken(inUrl), write: isWriteToken(bearer) };
    }

    // Any site can point its own name at 127.0.0.1, and would then be this page's origin.
    const name = (request.headers.host ?? "localhost").replace(/:\d*$/, "").toLowerCase();
    if (!isLoopback(name) && !allowedHosts.includes(name)) {
      const advice = "add the name to serve.allowedHosts, or set serve.readToken";
      throw new HttpError(403, "bad-host", `This server answers only as localhost; ${advice}.`);
    }
    // Behind a proxy, a request that looks local may be anybody's.
    const isLocal = allowedHosts.length === 0 && !("x-forwarded-for" in request.headers);
    const write = writeToken ? isWriteToken(bearer) : isLocal && !isFromAnotherSite(request);
    return { read: true, write };
  };
}

export function refusal(right: keyof Rights, settings: Settings): HttpError {
  if (right === "write" && !settings.writeToken) {
    return new HttpError(
      403,
      "forbidden",
      "This route is closed; to open it, set serve.writeToken.",
    );
  }
  const ways =
    right === "read" ? '"Authorization: Bearer …" or ?token=…' : '"Authorization: Bearer …"';
  return new HttpError(401, "unauthorized", `Send the ${right} token as ${ways}.`, {
    "www-authenticate": "Bearer",
  });
}

/** Headers that let a named site read the answer. No site is ever allowed to write. */
export function crossOriginHeaders(
  { method, headers: { origin } }: IncomingMessage,
  { allowedOrigins }: Settings,
): [name: string, value: string][] {
  if (!origin || method === "POST" || !allowedOrigins.includes(origin)) return [];
  return [
    ["access-control-allow-origin", origin],
    ["access-control-allow-headers", "authorization"],
    ["access-control-max-age", "600"],
  ];
}
