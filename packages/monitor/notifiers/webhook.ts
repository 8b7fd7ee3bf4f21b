import { createHmac } from "node:crypto";
import * as v from "valibot";
import { ConfigError } from "../../server/config/options.js";
import type { Alert, BuiltInNotifier, DeliveryContext } from "../alert.js";
import { idOf, parseEndpoint, post, type EndpointOptions } from "./endpoint.js";

export interface WebhookOptions extends EndpointOptions {
  /** Signs each request. One that starts with `whsec_` is base64 after that; any other is text. */
  secret?: string | undefined;
}

/** Keeps a large alert's body under the 100 kB that Express takes by default. */
const MAX_INCIDENTS = 50;
/** Those beyond are named by their ids alone. */
const MAX_MORE_SOURCES = 500;

/** Node's decoder skips what is not base64, so a mistake would become a short key. */
function isWellFormed(secret: string): boolean {
  return !secret.startsWith("whsec_") || /^whsec_[\w+/-]{22,}={0,2}$/.test(secret);
}

/** Standard Webhooks' libraries take every secret for base64, so they cannot verify plain text. */
const NEW_SECRET = "the output of `echo whsec_$(openssl rand -base64 32)`";

const secretOption = v.optional(
  v.pipe(
    v.string(`must be text, such as ${NEW_SECRET}`),
    // A secret read from a file ends in a line break that the receiver's copy lacks.
    v.trim(),
    v.check(
      isWellFormed,
      "starts with whsec_ but is not at least 16 bytes of base64 after that; copy the whole secret",
    ),
    v.transform((secret) =>
      secret.startsWith("whsec_") ? Buffer.from(secret.slice(6), "base64") : Buffer.from(secret),
    ),
    v.check((key) => key.length > 0, `is empty; use ${NEW_SECRET}`),
  ),
);

/**
 * Posts each alert as JSON, signed as Standard Webhooks describes where there is a `secret`.
 *
 * @example webhook({ url: "https://example.com/hooks/freshness", secret })
 */
export function webhook(options: string | URL | WebhookOptions): BuiltInNotifier {
  const endpoint = parseEndpoint("webhook", options, { secret: secretOption });
  const key = endpoint.options.secret;
  if (!key && Object.hasOwn(options as object, "secret")) {
    const advice = "is undefined, so nothing would be signed; set it, or leave it out";
    throw new ConfigError(["webhook", "secret"], advice);
  }

  async function send(alert: Alert, context?: DeliveryContext): Promise<void> {
    const { id, incidents } = alert;
    const rest = [...new Set(incidents.slice(MAX_INCIDENTS).map(({ source }) => source.id))];
    const body = JSON.stringify({
      ...alert,
      incidents: incidents.slice(0, MAX_INCIDENTS),
      ...(rest.length > 0 && { moreSources: rest.slice(0, MAX_MORE_SOURCES) }),
    });
    const timestamp = String(Math.floor(Date.now() / 1000));
    const headers = new Headers(endpoint.headers);
    headers.set("webhook-id", id);
    headers.set("webhook-timestamp", timestamp);
    if (key) {
      const hmac = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`);
      headers.set("webhook-signature", `v1,${hmac.digest("base64")}`);
    }
    await post({ url: endpoint.url, headers }, body, context?.signal);
  }
  return Object.assign(send, { id: idOf("webhook", endpoint) });
}
