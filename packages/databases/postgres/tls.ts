/** Each of these has the certificate checked against something else than a public authority and the host. */
const OWN_CHECKS = ["ca", "secureContext", "checkServerIdentity", "servername", "host"];

/**
 * Of the `ssl` option of pg or postgres.js: whether a public certificate vouches for the host's name,
 * which then means one server everywhere. Such a host need not be asked who it is, which would wake it.
 */
export function isVerified(ssl: unknown): boolean {
  if (typeof ssl !== "object" || ssl === null) return ssl === true || ssl === "verify-full";
  const options = ssl as Record<string, unknown>;
  return options.rejectUnauthorized !== false && !OWN_CHECKS.some((name) => options[name]);
}
