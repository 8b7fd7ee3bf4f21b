import { show } from "../config/options.js";
import type { Scope } from "../registry/scope.js";
import { ID_RULE, isId } from "../config/ids.js";
import { HttpError } from "./exchange.js";

const MAX_IDS = 1000;
const MAX_BODY_BYTES = 16 * 1024;

function checkId(id: string): string {
  if (isId(id)) return id;
  throw new HttpError(422, "malformed-id", `${show(id)} is malformed: ${ID_RULE}.`);
}

export function idFromPath(segment: string): string {
  try {
    return checkId(decodeURIComponent(segment));
  } catch (error) {
    if (!(error instanceof URIError)) throw error;
    throw new HttpError(422, "malformed-id", `${show(segment)} is not percent-encoded UTF-8.`);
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

/** The JSON body, or an empty object where there is none. */
export async function readJson(request: Request): Promise<unknown> {
  // Another site's form can post with the reader's cookies, but not as JSON.
  const isJson = /^application\/json\b/i.test(request.headers.get("content-type") ?? "");
  if (request.headers.has("origin") && !isJson) {
    throw new HttpError(415, "not-json", "Send the body as Content-Type: application/json.");
  }
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(bytes, controller) {
      if ((size += bytes.length) <= MAX_BODY_BYTES) return controller.enqueue(bytes);
      const message = `The body is over ${MAX_BODY_BYTES} bytes.`;
      controller.error(new HttpError(413, "too-large", message, { connection: "close" }));
    },
  });
  const text = await new Response(request.body?.pipeThrough(limit, { preventCancel: true })).text();
  try {
    return text.trim() === "" ? {} : JSON.parse(text);
  } catch {
    const example = '{"asOf": "2026-06-15T12:00:00Z"}';
    throw new HttpError(400, "bad-json", `The body is not JSON; send, for example, ${example}.`);
  }
}
