import { ConnectMistake, requireDriver, type Connection } from "./driver.js";

/** An engine takes half of a pool. */
const POOL_SIZE = 8;
/** Longer than the monitor's default interval, so that its checks reuse their connections. */
const IDLE_MS = 90_000;

export async function connectPostgres(url: string, folder: string): Promise<Connection> {
  const { Pool } = requireDriver<typeof import("pg")>("pg", folder);
  const { postgres } = await import("../../databases/postgres/index.js");
  const pool = new Pool({
    connectionString: url,
    max: POOL_SIZE,
    idleTimeoutMillis: IDLE_MS,
    keepAlive: true,
    fallback_application_name: "freshness-kit",
  });
  return { database: postgres(pool), close: () => pool.end() };
}

export async function connectMysql(url: string, folder: string): Promise<Connection> {
  const { createPool } = requireDriver<typeof import("mysql2")>("mysql2", folder);
  const { mysql } = await import("../../databases/mysql/index.js");
  // mysql2 ignores the spellings of other clients, and would connect in the clear.
  const parsed = new URL(url);
  const foreign = [...parsed.searchParams.keys()].find((key) => /^(ssl.|usessl|tls)/i.test(key));
  if (foreign) {
    throw new ConnectMistake(`mysql2 does not know ${foreign}; for TLS, end the URL in ?ssl={}`);
  }
  const pool = createPool({ uri: url, connectionLimit: POOL_SIZE });
  return { database: mysql(pool), close: () => pool.promise().end() };
}

/** `trino://user:password@host:port/catalog/schema`. */
export async function connectTrino(url: string, folder: string): Promise<Connection> {
  const { Trino, BasicAuth } = requireDriver<typeof import("trino-client")>("trino-client", folder);
  const { trino } = await import("../../databases/trino/index.js");
  const { username, password, host, port, pathname, searchParams } = new URL(url);
  const options = new Map([...searchParams].map(([key, value]) => [key.toLowerCase(), value]));
  const unknown = [...options.keys()].find((key) => key !== "ssl");
  if (unknown) throw new ConnectMistake(`${unknown} is not an option of a Trino URL; only ssl is`);
  const ssl = options.get("ssl")?.toLowerCase();
  const isSecure = ssl ? ssl !== "false" : password !== "" || port === "443";
  const [catalog, schema] = pathname.split("/").filter(Boolean).map(decodeURIComponent);
  const user = decodeURIComponent(username) || "freshness-kit";
  const client = Trino.create({
    server: `${isSecure ? "https" : "http"}://${host}`,
    source: "freshness-kit",
    catalog,
    schema,
    ...(password
      ? { auth: new BasicAuth(user, decodeURIComponent(password)) }
      : { extraHeaders: { "X-Trino-User": user } }),
  });
  return { database: trino(client), close() {} };
}
