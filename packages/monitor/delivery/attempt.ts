import { describeError } from "../../server/errors.js";
import { withDeadline } from "../../server/timers.js";
import { DeliveryError, type DeliveryAdvice, type DeliveryContext } from "../alert.js";

export interface DeliveryFailure extends DeliveryAdvice {
  /** Without a secret. */
  cause: string;
}

export const SEND_TIMEOUT_MS = 15_000;

/** Null for a success. Never rejects, and ends in time whatever the notifier does. */
export async function attempt(
  send: (context: DeliveryContext) => unknown,
  { validForMs, stop }: { validForMs: number; stop?: AbortSignal },
): Promise<DeliveryFailure | null> {
  const controller = new AbortController();
  const over = new AbortController();
  const stopped = new Promise((_, reject) => {
    stop?.addEventListener("abort", () => reject(new Error("the monitor was stopped")), over);
  });
  try {
    const context = { signal: controller.signal, validForMs };
    await withDeadline(SEND_TIMEOUT_MS, async () => Promise.race([send(context), stopped]));
    return null;
  } catch (error) {
    controller.abort();
    // A notifier of the user's own may quote its URL, and a webhook's URL is its password.
    const cause = describeError(error).replace(/\b[a-z][\w+.-]*:\/\/\S+/gi, "<url>");
    return { cause, ...(error instanceof DeliveryError && error.advice) };
  } finally {
    over.abort();
  }
}
