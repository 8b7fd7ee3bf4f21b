import { parseUrl, type Connect } from "../url.js";
import { trino } from "./index.js";

/** `trino://user:password@host:port/catalog/schema`. */
export const connect: Connect = (url, context) => {
  const { Trino, BasicAuth } = context.load<typeof import("trino-client")>("trino-client");
  const { password, host, port, path, options, ...parts } = parseUrl(url, "Trino", ["ssl"]);
  const ssl = options.ssl?.toLowerCase();
  const isSecure = ssl ? ssl !== "false" : password !== "" || port === "443";
  const user = parts.user || "freshness-kit";
  const client = Trino.create({
    server: `${isSecure ? "https" : "http"}://${host}`,
    source: "freshness-kit",
    catalog: path[0],
    schema: path[1],
    ...(password
      ? { auth: new BasicAuth(user, password) }
      : { extraHeaders: { "X-Trino-User": user } }),
  });
  return { database: trino(client), close() {} };
};
