import type { Row, StatementLimits } from "../../server/database.js";
import { tooLate } from "../failure.js";
import { shareOfPool, SILENCE_MS } from "../pool.js";
import { untilAborted } from "../waiting.js";
import { withLimits, type Driver } from "./driver.js";
import { rowsOf, type PostgresJs } from "./postgres-js.js";

/**
 * postgres.js 3 cannot be trusted with `reserve` or `cancel`. A reserved connection that dies goes
 * back to the pool and crashes its next user, a reservation that fails loses the pool a connection,
 * and a cancel that cannot connect is an unhandled rejection. So statements go out as plain queries,
 * and one that nobody waits for keeps its place until the server's limit ends it.
 */
export function postgresJs3Driver(sql: PostgresJs): Driver {
  const concurrency = shareOfPool(sql.options.max);
  const underWay = new Set<Promise<unknown>>();
  return {
    concurrency,
    async query(text, limits) {
      while (underWay.size >= concurrency)
        await untilAborted(Promise.race(underWay), limits.signal);
      if (limits.signal.aborted) throw tooLate();
      const answer = sendAlone(sql, text, limits);
      const done: Promise<unknown> = answer.catch(() => {}).then(() => underWay.delete(done));
      underWay.add(done);
      return untilAborted(answer, limits.signal);
    },
  };
}

/**
 * A workaround through `onexecute`, the undocumented hook on which `sql.begin` is built. It is the
 * only way to keep the app's queries from lining up behind a slow probe, and to close a connection
 * that has gone silent.
 */
async function sendAlone(sql: PostgresJs, text: string, limits: StatementLimits): Promise<Row[]> {
  let timer: ReturnType<typeof setInterval> | undefined;
  const onexecute = (connection: { terminate(): void }): false => {
    limits.onConnected?.();
    // Until it is active, it waits behind a query of the app's, which is not ours to end.
    const endIfSilent = () => "active" in query && query.active && connection.terminate();
    timer = setInterval(endIfSilent, limits.timeoutMs + SILENCE_MS).unref();
    return false;
  };
  const query = sql.unsafe(withLimits(text, limits), [], { onexecute }).raw();
  try {
    return rowsOf(await query);
  } finally {
    clearInterval(timer);
  }
}
