import type { Row, StatementLimits } from "../../server/database.js";
import { hasMethods, ignoreErrorEvent } from "../client.js";
import { EngineError, inAppTransaction } from "../failure.js";
import { createBorrow, shareOfPool, type Lease } from "../pool.js";
import { NEVER_MS, untilAborted } from "../waiting.js";
import { classify } from "./dialect.js";
import { identify, withLimits, type Driver } from "./driver.js";
import { parametersOf } from "./pg-options.js";
import { isBusy, isConnected, transactionStatus, type StatefulClient } from "./pg-state.js";
import { watchConnect } from "./stuck-connect.js";
import { isVerified } from "./tls.js";

/** The part of `pg.Client` that is used. */
export interface PgClient extends StatefulClient {
  query(config: { text: string; rowMode: "array" }): Promise<unknown>;
  on(event: "error" | "drain", listener: () => void): unknown;
  off(event: "error" | "drain", listener: () => void): unknown;
}

type PooledClient = PgClient & { release(destroy?: boolean): void };

/** The part of `pg.Pool` that is used. */
export interface PgPool {
  readonly totalCount: number;
  readonly waitingCount: number;
  readonly options?: { max?: number | undefined };
  connect(callback: (error: Error | undefined, client: PooledClient | undefined) => void): void;
  on(event: "error", listener: () => void): unknown;
}

export function isPgPool(client: unknown): client is PgPool {
  return hasMethods<PgPool>(client, "connect", "on") && "totalCount" in client;
}

const AS_TEXT = { getTypeParser: () => String };

/** An empty query is harmless in any state, and its answer tells the state. */
function askForStatus(client: PgClient): Promise<unknown> {
  return ask(client, "");
}

/** Sends one message, and gives the rows of its last query as text. */
export async function ask(client: PgClient, text: string): Promise<Row[]> {
  // The app's own `query_timeout` would stop only the client, and leave the connection busy.
  const config = { text, rowMode: "array" as const, types: AS_TEXT, query_timeout: NEVER_MS };
  const results = [await client.query(config)].flat() as { fields?: unknown[]; rows: Row[] }[];
  return results.findLast(({ fields }) => fields?.length)?.rows ?? [];
}

type Send = (client: PgClient, sql: string, limits: StatementLimits) => Promise<Row[]>;

export const sendWithLimits: Send = (client, sql, limits) => ask(client, withLimits(sql, limits));

function isInTransaction(client: PgClient): boolean {
  return ["T", "E"].includes(transactionStatus(client) ?? "");
}

/** Sends each statement on a connection that it takes, unless the app has left a transaction open there. */
export function createQuery(take: () => Promise<Lease<PgClient>>, send: Send): Driver["query"] {
  const borrow = createBorrow(take, classify);
  return (sql, limits) =>
    borrow(limits, async (client) => {
      if (!transactionStatus(client)) await askForStatus(client);
      if (isInTransaction(client)) throw inAppTransaction();
      return send(client, sql, limits);
    });
}

export function onPool(pool: PgPool, send: Send): Driver {
  pool.on("error", ignoreErrorEvent);
  return {
    concurrency: shareOfPool(pool.options?.max),
    query: createQuery(() => acquire(pool), send),
  };
}

export function pgPoolDriver(pool: PgPool, billed: boolean): Driver {
  return {
    ...onPool(pool, sendWithLimits),
    async identify(run) {
      const given = parametersOf(pool);
      if (!given) return null;
      const { host, port, database, user, options, ssl } = given;
      // A host that sleeps starts anew each time, so its start would not even identify it.
      if (billed && isVerified(ssl)) return JSON.stringify([host, port, database, user, options]);
      return identify(run, { options: options || undefined });
    },
  };
}

export function acquire(pool: PgPool): Promise<Lease<PgClient>> {
  return new Promise((resolve, reject) => {
    const connected: Parameters<PgPool["connect"]>[0] = (error, client) => {
      stopWatching();
      if (!client) return reject(error);
      // The pool listens only while a client is idle.
      client.on("error", ignoreErrorEvent);
      const giveBack = (destroy: boolean) => {
        client.release(destroy);
        client.off("error", ignoreErrorEvent);
      };
      resolve({
        connection: client,
        release: () => giveBack(false),
        destroy: () => giveBack(true),
      });
    };
    const stopWatching = watchConnect(pool, connected);
    try {
      pool.connect(connected);
    } catch (error) {
      connected(error as Error, undefined);
    }
  });
}

/**
 * A single client is shared with the app: a statement goes out only between the app's own, and
 * those may have set anything.
 */
export function pgClientDriver(client: PgClient): Driver {
  client.on("error", ignoreErrorEvent);
  return {
    concurrency: 1,
    async query(sql, limits) {
      if (!isConnected(client)) {
        throw new EngineError("unreachable", "the pg Client is not connected; a Pool reconnects");
      }
      if (!transactionStatus(client)) await untilAborted(askForStatus(client), limits.signal);
      let onDrain = (): void => {};
      const answer = new Promise<Row[]>((resolve, reject) => {
        // In the same tick as the check, or the app's BEGIN could slip in between.
        onDrain = () => {
          client.off("drain", onDrain);
          if (isInTransaction(client)) reject(inAppTransaction());
          else if (!limits.signal.aborted) resolve(sendWithLimits(client, sql, limits));
        };
        if (isBusy(client)) client.on("drain", onDrain);
        else onDrain();
      });
      try {
        return await untilAborted(answer, limits.signal);
      } finally {
        client.off("drain", onDrain);
      }
    },
  };
}
