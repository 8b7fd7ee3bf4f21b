import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import { HttpError, type Api, type Caller } from "../../server/http/index.js";
import type { Scope } from "../../server/index.js";
import type { Observer } from "../../server/observer.js";
import type { Terminal } from "../terminal/terminal.js";
import { isLoopback, type ServeSettings } from "./settings.js";

export const API_PATH = "/api/freshness";

const TENANT_HEADER = "freshness-tenant";

const digest = (text: string): Buffer => createHash("sha256").update(text).digest();

/** Digests have one length, so the comparison tells nothing of the token, not even its length. */
function isSame(given: string | undefined, token: string | undefined): boolean {
  return Boolean(given && token && timingSafeEqual(digest(given), digest(token)));
}

function bearerOf({ headers }: Request): string | undefined {
  return /^Bearer +(\S+)$/i.exec(headers.get("authorization") ?? "")?.[1];
}

/** A + that nobody encoded arrives as a space. */
function tokenInUrl({ url }: Request): string | undefined {
  return new URL(url).searchParams.get("token")?.replaceAll(" ", "+");
}

/** Only tokens that read may travel in a URL. */
function carries(request: Request, token: string | undefined): boolean {
  return isSame(bearerOf(request), token) || isSame(tokenInUrl(request), token);
}

function unauthorized(message: string): HttpError {
  return new HttpError(401, "unauthorized", message, { "www-authenticate": "Bearer" });
}

/** Whom a write is for. It is percent-encoded, since a header holds only ASCII. */
function writerOf({ headers }: Request): Caller {
  const tenant = headers.get(TENANT_HEADER);
  try {
    return tenant === null ? {} : { tenant: decodeURIComponent(tenant) };
  } catch {
    throw new HttpError(422, "malformed-id", "Freshness-Tenant is not percent-encoded UTF-8.");
  }
}

/** Who may do what on `serve`. Each `require` throws an `HttpError`. */
export class ServeAccess {
  #hasWarned = false;

  constructor(
    private readonly settings: ServeSettings,
    private readonly observer: Observer,
    private readonly terminal: Terminal,
  ) {}

  /** For the routes of the API. */
  readonly admit: Api["admit"] = (incoming, action, scope) => {
    const request = incoming.request();
    if (action !== "read" && action !== "history") {
      this.requireWrite(request);
      return writerOf(request);
    }
    const isPoll = [API_PATH, `${API_PATH}/`].includes(incoming.url.pathname);
    if (isPoll && carries(request, this.tokenFor(scope))) return this.#embedReader(request);
    this.requireRead(request);
    return {};
  };

  /**
   * Opens the embed, the image and the polls of one dashboard or source; any other scope has none.
   * It changes with `readToken`. Without that, it only tells an embed's polls from an operator's.
   */
  tokenFor({ dashboard, sources = [] }: Scope): string | undefined {
    const ids = dashboard === undefined ? [sources].flat() : [dashboard];
    if (ids.length !== 1) return undefined;
    return createHmac("sha256", this.settings.readToken ?? "")
      .update(JSON.stringify([dashboard === undefined ? "source" : "dashboard", ...ids]))
      .digest("base64url");
  }

  requireRead(request: Request): void {
    this.#requireOwnHost(request);
    const { readToken } = this.settings;
    if (!readToken || carries(request, readToken)) return;
    throw unauthorized('Send the read token as "Authorization: Bearer …" or ?token=….');
  }

  requireWrite(request: Request): void {
    this.#requireOwnHost(request);
    const { writeToken } = this.settings;
    if (!writeToken) {
      const advice = 'set serve.writeToken, and send it as "Authorization: Bearer …"';
      throw new HttpError(403, "forbidden", `Writing needs a token, also on localhost; ${advice}.`);
    }
    if (isSame(bearerOf(request), writeToken)) return;
    throw unauthorized('Send the write token as "Authorization: Bearer …".');
  }

  /** For an embed or an image. Gives the scope to load it with. */
  requireEmbed(request: Request, scope: Scope): Scope {
    const { readToken } = this.settings;
    if (isSame(tokenInUrl(request), readToken)) this.#warnOfReadToken();
    if (readToken && !carries(request, readToken) && !carries(request, this.tokenFor(scope))) {
      throw unauthorized(
        "This address's token is missing or was refused; copy it from the status page.",
      );
    }
    return { ...scope, ...this.#embedReader(request) };
  }

  /** Where there are tenants, the groups of a shared source could name them. */
  #embedReader(request: Request): Caller {
    this.#requireOwnHost(request);
    const hasTenants = [...this.observer.sources.values()].some((one) => one.isPerTenant);
    return hasTenants ? { tenant: null } : {};
  }

  /** Any site can point its own name at 127.0.0.1, and would then be this page's origin. */
  #requireOwnHost({ url }: Request): void {
    const { readToken, allowedHosts } = this.settings;
    if (readToken) return;
    const { hostname } = new URL(url);
    if (isLoopback(hostname) || allowedHosts.includes(hostname)) return;
    const advice = "add the name to serve.allowedHosts, or set serve.readToken";
    throw new HttpError(403, "bad-host", `This server answers only as localhost; ${advice}.`);
  }

  #warnOfReadToken(): void {
    if (this.#hasWarned) return;
    this.#hasWarned = true;
    this.terminal.warn(
      "An embed carries readToken, which reads every source; copy its snippet from the status page again, and then change readToken",
    );
  }
}
