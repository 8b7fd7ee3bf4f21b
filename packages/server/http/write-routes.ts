import type { Context } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { NoticeOptions } from "../config/notice.js";
import { ConfigError, isRecord, show } from "../config/options.js";
import { describeError } from "../errors.js";
import type { Call } from "./call.js";
import { getDataset, justTaken, requireTenant, sourceOf } from "./dataset-routes.js";
import type { Dataset } from "./dataset.js";
import { HttpError } from "./response.js";

/** How a kind of write is refused: `code` is for a caller's mistake, and `failure` for a database's. */
interface Write {
  code: string;
  example: string;
  failure: [code: string, message: string];
}

const LOAD: Write = {
  code: "bad-load",
  example: '{"asOf": "2026-06-15T12:00:00Z"}',
  failure: ["not-recorded", "The load could not be recorded; try again."],
};
const NOTICE: Write = {
  code: "bad-notice",
  example: '{"text": "Provider outage. Back by 15:00."}',
  failure: ["store-failed", "The notice could not be stored; try again."],
};

const MAX_BODY_BYTES = 16 * 1024;

function refuseLarge(): never {
  const message = `The body is over ${MAX_BODY_BYTES} bytes.`;
  throw new HttpError(413, "too-large", message, { connection: "close" });
}

/** The JSON object in the body, or an empty one where there is no body. */
async function readBody(context: Context, write: Write): Promise<Record<string, unknown>> {
  const { req } = context;
  // It counts a body of unknown length before it goes on, so nothing need follow it.
  await bodyLimit({ maxSize: MAX_BODY_BYTES, onError: refuseLarge })(context, async () => {});
  // Another site's form can post with the reader's cookies, but not as JSON.
  const isJson = /^application\/json\b/i.test(req.header("content-type") ?? "");
  if (req.header("origin") !== undefined && !isJson) {
    throw new HttpError(415, "not-json", "Send the body as Content-Type: application/json.");
  }
  const text = (await req.text()).trim();
  const advice = `send, for example, ${write.example}.`;
  let body: unknown;
  try {
    body = JSON.parse(text || "{}");
  } catch {
    throw new HttpError(400, "bad-json", `The body is not JSON; ${advice}`);
  }
  const refuse = (message: string): HttpError => new HttpError(422, write.code, message);
  if (!isRecord(body)) throw refuse(`body: cannot read ${show(body)}; ${advice}`);
  if ("tenant" in body) throw refuse("tenant: cannot be given in a body; the server decides it.");
  return body;
}

/** A mistake goes back to the caller. A database's words go to `onError` alone. */
async function written<T>(call: Call, { code, failure }: Write, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof ConfigError) throw new HttpError(422, code, error.message);
    call.runtime.report(describeError(error), { source: sourceOf(call).id, reason: null });
    throw new HttpError(503, ...failure);
  }
}

/** A request with no tenant may be a customer's too, such as one who has yet to join a workspace. */
function requireOperator({ caller }: Call, what: string): void {
  if (!("tenant" in caller)) return;
  const advice = "use a handler that has no tenant function";
  throw new HttpError(403, "shared", `All tenants see ${what}; to change it, ${advice}.`);
}

export async function recordLoad(call: Call, context: Context): Promise<Dataset> {
  const source = sourceOf(call);
  const { id, isPerTenant, origin } = source;
  requireTenant(call, source);
  const load = await readBody(context, LOAD);
  if (!isPerTenant && (origin.kind === "log" || load.failed))
    requireOperator(call, `the loads of ${show(id)}`);
  const recording = call.freshness.record(id, { ...load, ...call.caller });
  return justTaken(call, await written(call, LOAD, recording));
}

async function changeNotice(
  call: Call,
  notice: object | null,
  allTenants: boolean,
): Promise<Dataset | undefined> {
  const source = sourceOf(call);
  if (!source.isPerTenant || allTenants) requireOperator(call, `this notice on ${show(source.id)}`);
  if (!allTenants) requireTenant(call, source);
  if (!call.runtime.store) {
    throw new HttpError(404, "no-store", "No notices are kept; pass a store to createFreshness.");
  }
  const audience = { tenant: call.caller.tenant ?? undefined, allTenants };
  const change = call.freshness.setNotice(source.id, notice as NoticeOptions | null, audience);
  await written(call, NOTICE, change);
  return getDataset(call);
}

export async function setNotice(call: Call, context: Context): Promise<Dataset | undefined> {
  const notice = await readBody(context, NOTICE);
  return changeNotice(call, notice, Boolean(notice.allTenants));
}

export function endNotice(call: Call, { req }: Context): Promise<Dataset | undefined> {
  return changeNotice(call, null, req.query("allTenants") === "true");
}
