import { show } from "../config/options.js";
import type { Runtime } from "../runtime.js";
import type { HistoryQuery } from "../store/history.js";
import type { Store } from "../store/index.js";
import { parseTime } from "../time/timestamp.js";
import type { Call } from "./call.js";
import { requireTenant, sourceOf } from "./dataset-routes.js";
import { HttpError } from "./response.js";

const MAX_LIMIT = 5000;

function refuse(name: string, value: string, advice: string): HttpError {
  return new HttpError(400, "bad-range", `${name}: cannot read ${show(value)}; ${advice}.`);
}

function instantIn(query: URLSearchParams, name: string): number | undefined {
  const value = query.get(name);
  if (value === null) return undefined;
  // An offset's "+" arrives as a space unless the caller encoded it.
  const read = parseTime(value.replace(/(?<=T\S+) (?=\d\d:?\d\d$)/, "+"), "UTC");
  if ("asOfMs" in read) return read.asOfMs;
  throw refuse(name, value, 'use a time such as "2026-06-15T12:00:00Z"');
}

function parseQuery(query: URLSearchParams): HistoryQuery {
  const [fromMs, toMs] = [instantIn(query, "from"), instantIn(query, "to")];
  if (fromMs !== undefined && toMs !== undefined && fromMs > toMs) {
    throw new HttpError(400, "bad-range", "from is after to; swap them.");
  }
  const limit = query.get("limit");
  if (limit === null) return { fromMs, toMs };
  if (!/^[1-9]\d*$/.test(limit) || Number(limit) > MAX_LIMIT) {
    throw refuse("limit", limit, `use a whole number from 1 to ${MAX_LIMIT}`);
  }
  return { fromMs, toMs, limit: Number(limit) };
}

/** The answer where the store failed. Its own words go to `onError` alone. */
export function historyFailure(
  { report }: Pick<Runtime, "report">,
  store: Store,
  error: unknown,
): HttpError {
  report(`The store failed: ${store.sql.describeError(error)}`);
  return new HttpError(503, "store-failed", "The history could not be read; try again.");
}

export async function getHistory(call: Call): Promise<object> {
  const source = sourceOf(call);
  requireTenant(call, source);
  const query = parseQuery(call.incoming.url.searchParams);
  const { store } = call.runtime;
  if (!store) {
    throw new HttpError(404, "no-store", "No history is kept; pass a store to createFreshness.");
  }
  try {
    return await store.history.read(source.id, { ...query, ...call.caller });
  } catch (error) {
    throw historyFailure(call.runtime, store, error);
  }
}
