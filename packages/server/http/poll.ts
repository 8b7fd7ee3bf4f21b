import type { Freshness, WaitUntil } from "../freshness.js";
import { runtimeOf } from "../runtime.js";
import { admitReaders, type Admit } from "./call.js";
import { scopeFromQuery } from "./input.js";
import { replyJson, toHttpError, type Reply } from "./response.js";

// The snapshot route is all that pages ask for, and they ask often. So it needs no router.

export interface Poll {
  url: URL;
  /** Called only where the request must be authorized, since under Node it is costly to build. */
  request(): Request;
  waitUntil?: WaitUntil | undefined;
}

/** A handler's own snapshot route. It gives undefined for any other path. */
export type PollRoute = (poll: Poll) => Promise<Reply> | undefined;

/** Registered, since a bundler may give the handler and its listener separate copies of this file. */
export const POLL_ROUTE = Symbol.for("freshness-kit.poll-route");

export async function answerPoll(freshness: Freshness, admit: Admit, poll: Poll): Promise<Reply> {
  try {
    const { url, waitUntil } = poll;
    const scope = scopeFromQuery(url.searchParams);
    const purpose = { action: "read", scope, isPoll: true } as const;
    const caller = admit === admitReaders ? {} : await admit(poll.request(), purpose);
    const check = url.searchParams.get("check") === "true";
    return replyJson(
      await freshness.load({ ...scope, ...caller, check }, waitUntil && { waitUntil }),
    );
  } catch (error) {
    return toHttpError(error, runtimeOf(freshness).report).toReply();
  }
}
