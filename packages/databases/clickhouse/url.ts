import { ConnectMistake, parseFlag, parseUrl, type Connect } from "../url.js";
import { NEVER_MS } from "../waiting.js";
import { clickhouse } from "./index.js";

/** `clickhouse://user:password@host:port/database`, on the server's HTTP port. */
export const connect: Connect = (url, context) => {
  const driver = context.load<typeof import("@clickhouse/client")>("@clickhouse/client");
  const parts = parseUrl(url, "ClickHouse", ["ssl", "billed"]);
  const { user, password, host, port, path, options } = parts;
  if (port === "9000" || port === "9440") {
    throw new ConnectMistake(
      `${port} is the port of the native protocol; use 8123, or 8443 for TLS`,
    );
  }
  const isSecure =
    parseFlag("ssl", options.ssl) ?? (port !== "8123" && (password !== "" || port.endsWith("443")));
  const client = driver.createClient({
    url: `${isSecure ? "https" : "http"}://${host}${port ? "" : isSecure ? ":8443" : ":8123"}`,
    username: user || "default",
    password,
    database: path[0] ?? "default",
    application: "freshness-kit",
    // A statement has a time limit of its own, which the client's must not undercut.
    request_timeout: NEVER_MS,
    // A failure is reported once, as the source's problem.
    log: { level: driver.ClickHouseLogLevel.OFF },
  });
  const database = clickhouse(client, { billed: parseFlag("billed", options.billed) });
  return { database, close: () => client.close() };
};
