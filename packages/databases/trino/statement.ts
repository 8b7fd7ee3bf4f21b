import { setTimeout as sleep } from "node:timers/promises";
import type { Row, StatementLimits } from "../../server/database.js";
import { hasMethods } from "../client.js";
import { EngineError, tooLate } from "../failure.js";
import { wholeMs } from "../waiting.js";
import { failureOf } from "./dialect.js";

interface Page {
  id?: string;
  nextUri?: string;
  data?: Row[];
  error?: { message: string; errorName: string };
}

/**
 * A workaround: the HTTP client inside, which has the app's address, credentials and session. The public `query`
 * hides a statement's id until its first rows, and takes no signal, so it could not be cancelled.
 */
interface Http {
  request(config: object): Promise<Page>;
  clientConfig?: { headers?: Record<string, string | undefined> };
}

const CANCEL_WAIT_MS = 5000;
/** The protocol asks a client to try again after these. */
const BUSY_STATUSES = [429, 502, 503, 504];
const BUSY_WAITS_MS = [100, 400, 1000];

export function httpInside(client: unknown): Http | undefined {
  const http: unknown = Object(client).client;
  return hasMethods<Http>(http, "request") ? http : undefined;
}

export async function select(http: Http, sql: string, limits: StatementLimits): Promise<Row[]> {
  const { signal, timeoutMs } = limits;
  const limit = `query_max_run_time=${wholeMs(timeoutMs)}ms`;
  const session = http.clientConfig?.headers?.["X-Trino-Session"]?.split(",") ?? [];
  const headers = {
    // This header replaces the client's, so the app's own properties are repeated.
    "X-Trino-Session": [
      ...session.filter((one) => !one.startsWith("query_max_run_time=")),
      limit,
    ].join(","),
  };
  const post = { method: "POST", url: "/v1/statement", data: sql, headers };
  const rows: Row[] = [];
  let page = await request(http, post, signal);
  limits.onConnected?.();
  try {
    for (;;) {
      if (page.error) {
        const { errorName, message } = page.error;
        throw new EngineError(failureOf(errorName), message, errorName);
      }
      for (const row of page.data ?? []) rows.push(row);
      if (!page.nextUri) return rows;
      page = await request(http, { url: page.nextUri }, signal);
    }
  } catch (error) {
    if (page.nextUri) {
      const cancel = { method: "DELETE", url: page.nextUri };
      http.request({ ...cancel, signal: AbortSignal.timeout(CANCEL_WAIT_MS) }).catch(() => {});
    }
    throw error;
  }
}

async function request(http: Http, config: object, signal: AbortSignal): Promise<Page> {
  for (let attempt = 0; ; attempt++) {
    try {
      const page = await http.request({ ...config, signal });
      // A proxy's login page comes with 200 too, and must not pass for an empty table.
      if (page.id) return page;
      throw new Error("the answer did not come from Trino; check the server's address");
    } catch (error) {
      if (signal.aborted) throw tooLate();
      const { message, code, response } = error as Error & {
        code?: string;
        response?: { status: number };
      };
      const waitMs = BUSY_STATUSES.includes(response?.status ?? 0) && BUSY_WAITS_MS[attempt];
      // The driver's error holds the password and the Authorization header, so it goes no further.
      if (!waitMs)
        throw new EngineError("unreachable", message, response ? String(response.status) : code);
      await sleep(waitMs, undefined, { signal }).catch(() => {});
    }
  }
}
