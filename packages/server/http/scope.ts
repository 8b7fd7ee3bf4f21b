import { ID_RULE, isId } from "../config/ids.js";
import { show } from "../config/options.js";
import type { Scope } from "../registry/scope.js";
import { HttpError } from "./response.js";

const MAX_IDS = 1000;

function checkId(id: string): string {
  if (isId(id)) return id;
  throw new HttpError(422, "malformed-id", `${show(id)} is malformed: ${ID_RULE}.`);
}

function scopeOfQuery(query: URLSearchParams): Scope {
  const dashboards = query.getAll("dashboard");
  const lists = query.getAll("sources");
  if (dashboards.length + Math.sign(lists.length) > 1) {
    throw new HttpError(400, "bad-scope", "Ask for one dashboard or for some sources.");
  }
  if (dashboards[0] !== undefined) return { dashboard: checkId(dashboards[0].trim()) };
  if (lists.length === 0) return {};
  const given = lists.join(",").split(",", MAX_IDS + 1);
  if (given.length > MAX_IDS) {
    const message = `Ask for at most ${MAX_IDS} sources, or for a dashboard.`;
    throw new HttpError(400, "too-many-ids", message);
  }
  const ids = given.map((id) => id.trim());
  return { sources: ids.filter(Boolean).map(checkId) };
}

/** The route's `:source` or `:dashboard`, or else what the query names. Never a tenant. */
export function scopeOf(url: URL, { source, dashboard }: Record<string, string> = {}): Scope {
  const id = source ?? dashboard;
  if (id === undefined) return scopeOfQuery(url.searchParams);
  try {
    // The router passes on what it cannot decode, which would then be looked up as an id.
    decodeURIComponent(url.pathname);
  } catch {
    throw new HttpError(422, "malformed-id", `${show(url.pathname)} is not percent-encoded UTF-8.`);
  }
  return source === undefined ? { dashboard: checkId(id) } : { sources: checkId(id) };
}
