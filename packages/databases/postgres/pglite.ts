import type { Row } from "../../server/database.js";
import { identifyClient } from "../client.js";
import { EngineError, inAppTransaction } from "../failure.js";
import { retryWhileLocked, untilAborted } from "../waiting.js";
import { classify } from "./dialect.js";
import { identify, ISO_DATES, type Driver } from "./driver.js";

/** The part of `PGlite` that is used. */
export interface Pglite {
  readonly waitReady: Promise<void>;
  readonly closed: boolean;
  isInTransaction(): boolean;
  runExclusive<T>(work: () => Promise<T>): Promise<T>;
  execProtocol(message: Uint8Array): Promise<{ messages: readonly { name: string }[] }>;
}

/** The wire protocol's Query message: "Q", its length, the text and a NUL. */
function queryMessage(sql: string): Uint8Array {
  const message = new TextEncoder().encode(`Q....${sql}\0`);
  new DataView(message.buffer).setInt32(1, message.length - 1);
  return message;
}

/**
 * Speaks the protocol rather than calling `exec`: that gives text whatever the app's parsers are,
 * and lets the check for a transaction and the statement share one turn. PGlite has no timeouts.
 */
export function pgliteDriver(pglite: Pglite): Driver {
  async function send(sql: string, signal: AbortSignal): Promise<Row[]> {
    await pglite.waitReady;
    return pglite.runExclusive(async () => {
      signal.throwIfAborted();
      if (pglite.closed) throw new EngineError("unreachable", "PGlite is closed");
      if (pglite.isInTransaction()) throw inAppTransaction();
      const { messages } = await pglite.execProtocol(queryMessage(ISO_DATES + sql));
      return messages
        .filter((message) => message.name === "dataRow")
        .map((message) => (message as typeof message & { fields: Row }).fields);
    });
  }

  return {
    concurrency: 1,
    // Its clock is coarse, so two can start at the same moment.
    identify: (run) => identify(run, { client: identifyClient(pglite) }),
    query: (sql, limits) =>
      retryWhileLocked(
        () => untilAborted(send(sql, limits.signal), limits.signal),
        classify,
        limits,
      ),
  };
}
