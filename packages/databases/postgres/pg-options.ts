/** What pg makes of a pool's options, its URL and the environment. */
interface ConnectionParameters {
  host: string;
  port: number;
  database: string;
  user: string;
  options?: string;
  ssl?: unknown;
}

/** The fields of a pool that pg's types leave out. */
interface PoolInternals {
  Client?: new (options: object) => { connectionParameters: ConnectionParameters };
  options?: Record<string, unknown>;
  listenerCount?(event: string): number;
}

/** What each connection is given. Undefined where the app's code runs on them, and may set anything. */
export function parametersOf(pool: object): ConnectionParameters | undefined {
  const internals = pool as PoolInternals;
  const { Client, options = {} } = internals;
  const hasHook = ["onConnect", "verify", "Client"].some((name) => options[name]);
  const isHeard = ["connect", "acquire"].some((event) => internals.listenerCount?.(event) !== 0);
  if (!Client || hasHook || isHeard) return undefined;
  // This client never connects, but the app's `stream` could.
  return new Client({ ...options, stream: undefined }).connectionParameters;
}
