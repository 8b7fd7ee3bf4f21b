import type { Lease } from "../pool.js";
import { literal } from "./dialect.js";
import type { Driver } from "./driver.js";
import { acquire, ask, createQuery, sendWithLimits, type PgClient, type PgPool } from "./pg.js";
import { settingOf } from "./row-security.js";

// `withSetting` may refuse a session that lacks the setting. A pg Pool can close a connection, so here
// such a session is given the setting, serves the checks that follow at once, and never goes back.

/** How long checks keep such a connection while others wait for the pool. */
const TURN_MS = 100;

/**
 * Whether the session lacked the setting and now has it. A pooler's session outlives the connection,
 * so it is left alone. A pooler shows by the process id that it makes up for its client.
 */
async function define(client: PgClient, name: string): Promise<boolean> {
  const rows = await ask(
    client,
    `SELECT set_config(${literal(name)}, '', false)
     WHERE current_setting(${literal(name)}, true) IS NULL
       AND pg_backend_pid() = ${Number(Object(client).processID) || 0}`,
  );
  return rows.length > 0;
}

/** A changed connection between two statements. */
interface Spare {
  lease: Lease<PgClient>;
  takenMs: number;
  /** Closes it, unless a statement follows at once. */
  timer: ReturnType<typeof setTimeout>;
}

function createQueryWithSetting(pool: PgPool, name: string): Driver["query"] {
  const isChanged = new WeakMap<PgClient, boolean>();
  const spares = new Set<Spare>();

  async function takeFromPool(): Promise<Lease<PgClient>> {
    const pooled = await acquire(pool);
    const takenMs = performance.now();
    const lease = { ...pooled, release };
    function release(): void {
      if (!isChanged.get(pooled.connection)) return pooled.release();
      const timer = setTimeout(() => spares.delete(spare) && pooled.destroy());
      const spare = { lease, takenMs, timer };
      spares.add(spare);
    }
    return lease;
  }

  async function take(): Promise<Lease<PgClient>> {
    const [spare] = spares;
    if (!spare) return takeFromPool();
    spares.delete(spare);
    clearTimeout(spare.timer);
    if (pool.waitingCount === 0 || performance.now() - spare.takenMs < TURN_MS) return spare.lease;
    // In this order, since pg gives a place that has just come free to a newcomer before its queue.
    const next = takeFromPool();
    spare.lease.destroy();
    return next;
  }

  return createQuery(take, async (client, sql, limits) => {
    if (!isChanged.has(client)) {
      // A statement that fails may have made the setting all the same.
      isChanged.set(client, true);
      isChanged.set(client, await define(client, name));
    }
    return sendWithLimits(client, sql, limits);
  });
}

/** A pool's driver that can check with `tenantSetting` although the setting has no default. */
export function withAnySetting(pool: PgPool, driver: Driver): Driver {
  const bySetting = new Map<string, Driver["query"]>();
  return {
    ...driver,
    query(sql, limits) {
      const name = settingOf(sql);
      if (name === undefined) return driver.query(sql, limits);
      const query = bySetting.get(name) ?? createQueryWithSetting(pool, name);
      bySetting.set(name, query);
      return query(sql, limits);
    },
  };
}
