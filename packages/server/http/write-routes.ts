import type { NoticeAudience, NoticeOptions } from "../config/notice.js";
import { ConfigError, show } from "../config/options.js";
import type { Source } from "../config/source.js";
import { describeError } from "../errors.js";
import { requireOperator, requireTenant, sourceOf, type Call, type Route } from "./call.js";
import { getDataset, respondJustTaken } from "./dataset-routes.js";
import { readBody } from "./input.js";
import { HttpError } from "./response.js";

const LOAD = { code: "bad-load", example: '{"asOf": "2026-06-15T12:00:00Z"}' };
const NOTICE = { code: "bad-notice", example: '{"text": "Provider outage. Back by 15:00."}' };

/** A mistake goes back to the caller. A database's words go to `onError` alone. */
async function written<T>(
  call: Call,
  work: Promise<T>,
  { code, failure }: { code: string; failure: HttpError },
): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof ConfigError) throw new HttpError(422, code, error.message);
    call.runtime.report(describeError(error), { source: sourceOf(call).id, reason: null });
    throw failure;
  }
}

export const recordLoad: Route = async (call, context) => {
  const source = sourceOf(call);
  const { id, isPerTenant, origin } = source;
  requireTenant(call, source);
  const load = await readBody(context, LOAD);
  if (!isPerTenant && (origin.kind === "log" || load.failed))
    requireOperator(call, `the loads of ${show(id)}`);
  const message = "The load could not be recorded; try again.";
  const reading = await written(call, call.freshness.record(id, { ...load, ...call.caller }), {
    code: LOAD.code,
    failure: new HttpError(503, "not-recorded", message),
  });
  return respondJustTaken(call, reading);
};

function audienceOf(call: Call, source: Source, allTenants: unknown): NoticeAudience {
  if (!source.isPerTenant || allTenants) requireOperator(call, `this notice on ${show(source.id)}`);
  if (!allTenants) requireTenant(call, source);
  const { tenant } = call.caller;
  return tenant == null ? { allTenants: Boolean(allTenants) } : { tenant };
}

async function changeNotice(call: Call, notice: object | null, allTenants: unknown): Promise<void> {
  const source = sourceOf(call);
  const audience = audienceOf(call, source, allTenants);
  if (!call.runtime.store) {
    throw new HttpError(404, "no-store", "No notices are kept; pass a store to createFreshness.");
  }
  const work = call.freshness.setNotice(source.id, notice as NoticeOptions | null, audience);
  await written(call, work, {
    code: NOTICE.code,
    failure: new HttpError(503, "store-failed", "The notice could not be stored; try again."),
  });
}

export const setNotice: Route = async (call, context) => {
  const notice = await readBody(context, NOTICE);
  await changeNotice(call, notice, notice.allTenants);
  return getDataset(call, context);
};

export const endNotice: Route = async (call, context) => {
  await changeNotice(call, null, context.req.query("allTenants") === "true");
  return getDataset(call, context);
};
