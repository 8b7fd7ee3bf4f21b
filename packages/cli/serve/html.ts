import { respond } from "../../server/http/index.js";

const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; base-uri 'none'; form-action 'none'";

export function respondHtml(
  document: string,
  options: { mayBeFramed: boolean; status?: number; headers?: Record<string, string> },
): Response {
  const { mayBeFramed, status, headers } = options;
  return respond("text/html; charset=utf-8", document, {
    status,
    headers: {
      ...headers,
      "content-security-policy": mayBeFramed ? POLICY : `${POLICY}; frame-ancestors 'none'`,
      // The address may hold a token.
      "referrer-policy": "no-referrer",
    },
  });
}
