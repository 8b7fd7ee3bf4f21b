import type { Pool } from "pg";
import { parseFlag, POOL_SIZE, type Connect, type ConnectContext } from "../url.js";
import { postgres } from "./index.js";

/** Longer than the monitor's default interval, so that its checks reuse their connections. */
const IDLE_MS = 90_000;

export function createPool(connectionString: string, context: ConnectContext): Pool {
  return new (context.load<typeof import("pg")>("pg").Pool)({
    connectionString,
    max: POOL_SIZE,
    idleTimeoutMillis: IDLE_MS,
    keepAlive: true,
    fallback_application_name: "freshness-kit",
  });
}

export const connect: Connect = (url, context) => {
  // pg ignores an option that it does not know.
  const billed = parseFlag("billed", new URLSearchParams(url.split("?")[1]).get("billed"));
  const pool = createPool(url, context);
  return { database: postgres(pool, { billed }), close: () => pool.end() };
};
