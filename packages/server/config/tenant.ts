import { ConfigError, fix, type OptionPath } from "./options.js";

/** Text of 1 to 200 characters, or an integer, which becomes text. */
export type TenantInput = string | number | bigint;

const MAX_TENANT_LENGTH = 200;

/** Null for anything that is not a tenant. */
export function toTenant(value: unknown): string | null {
  const text = typeof value === "bigint" || Number.isSafeInteger(value) ? String(value) : value;
  if (typeof text !== "string" || text.length > MAX_TENANT_LENGTH) return null;
  // SQL cannot hold NUL or half a surrogate pair, so two such tenants could become one.
  return text === "" || text.includes("\0") || /\p{Cs}/u.test(text) ? null : text;
}

/** `toTenant` for a call that cannot do without one. */
export function parseTenant(value: unknown, path: OptionPath = ["tenant"]): string {
  const tenant = toTenant(value);
  if (tenant !== null) return tenant;
  const advice = `give the tenant's id, as an integer or as text of 1 to ${MAX_TENANT_LENGTH} characters`;
  throw new ConfigError(path, fix(advice)({ input: value }));
}
