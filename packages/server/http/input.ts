import type { Context } from "hono";
import { ID_RULE, isId } from "../config/ids.js";
import { isRecord, show } from "../config/options.js";
import type { Scope } from "../registry/scope.js";
import { HttpError } from "./response.js";

const MAX_IDS = 1000;

function checkId(id: string): string {
  if (isId(id)) return id;
  throw new HttpError(422, "malformed-id", `${show(id)} is malformed: ${ID_RULE}.`);
}

/** The router passes on what it cannot decode, which would then be looked up as an id. */
function checkEncoding(url: string): void {
  const { pathname } = new URL(url);
  try {
    decodeURIComponent(pathname);
  } catch {
    throw new HttpError(422, "malformed-id", `${show(pathname)} is not percent-encoded UTF-8.`);
  }
}

export function scopeFromQuery(query: URLSearchParams): Scope {
  const dashboards = query.getAll("dashboard");
  const lists = query.getAll("sources");
  if (dashboards.length + Math.sign(lists.length) > 1) {
    throw new HttpError(400, "bad-scope", "Ask for one dashboard or for some sources.");
  }
  if (dashboards[0] !== undefined) return { dashboard: checkId(dashboards[0].trim()) };
  if (lists.length === 0) return {};
  const ids = lists.join(",").split(",", MAX_IDS + 1);
  if (ids.length > MAX_IDS) {
    throw new HttpError(
      400,
      "too-many-ids",
      `Ask for at most ${MAX_IDS} sources, or for a dashboard.`,
    );
  }
  return {
    sources: ids
      .map((id) => id.trim())
      .filter(Boolean)
      .map(checkId),
  };
}

/** The route's `:source` or `:dashboard`, or else what the query names. Never a tenant. */
export function scopeOfRequest({ req }: Context): Scope {
  const { source, dashboard } = req.param() as Record<string, string | undefined>;
  const id = source ?? dashboard;
  if (id === undefined) return scopeFromQuery(new URL(req.url).searchParams);
  checkEncoding(req.url);
  return source === undefined ? { dashboard: checkId(id) } : { sources: checkId(id) };
}

function parseJson(text: string, example: string): unknown {
  try {
    return text === "" ? {} : JSON.parse(text);
  } catch {
    throw new HttpError(400, "bad-json", `The body is not JSON; send, for example, ${example}.`);
  }
}

/** The JSON object in the body, or an empty one where there is no body. `code` is for a bad one. */
export async function readBody(
  { req }: Context,
  { code, example }: { code: string; example: string },
): Promise<Record<string, unknown>> {
  // Another site's form can post with the reader's cookies, but not as JSON.
  const isJson = /^application\/json\b/i.test(req.header("content-type") ?? "");
  if (req.header("origin") !== undefined && !isJson) {
    throw new HttpError(415, "not-json", "Send the body as Content-Type: application/json.");
  }
  const body = parseJson((await req.text()).trim(), example);
  if (!isRecord(body)) {
    throw new HttpError(
      422,
      code,
      `body: cannot read ${show(body)}; send, for example, ${example}.`,
    );
  }
  if ("tenant" in body) {
    throw new HttpError(422, code, "tenant: cannot be given in a body; the server decides it.");
  }
  return body;
}
