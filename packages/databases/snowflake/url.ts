import type { ConnectionOptions } from "snowflake-sdk";
import { ConnectMistake, parseUrl, POOL_SIZE, type Connect } from "../url.js";
import { snowflake } from "./index.js";

const OPTIONS = [
  "warehouse",
  "role",
  "privateKeyPath",
  "privateKeyPass",
  "token",
  "authenticator",
  "accessUrl",
] as const;

/** Otherwise, loading the driver calls the metadata addresses of three clouds, and AWS's STS. */
const WITHOUT_PROBES = { SNOWFLAKE_DISABLE_PLATFORM_DETECTION: "true" };

/** `snowflake://user@account/database/schema?privateKeyPath=…&warehouse=…&role=…`. */
export const connect: Connect = (url, context) => {
  const { user, password, host, path, options } = parseUrl(url, "Snowflake", OPTIONS);
  const { privateKeyPath, token } = options;
  const sdk = context.load<typeof import("snowflake-sdk")>("snowflake-sdk", WITHOUT_PROBES);
  // Otherwise it logs to the console, and to a file in the working folder.
  sdk.configure({ logLevel: "OFF" });
  const settings = {
    account: host.replace(/\.snowflakecomputing\.com$/i, ""),
    username: user,
    database: path[0],
    schema: path[1],
    ...(password && { password }),
    ...(token && { authenticator: "PROGRAMMATIC_ACCESS_TOKEN" }),
    ...(privateKeyPath && { authenticator: "SNOWFLAKE_JWT" }),
    ...options,
    ...(privateKeyPath && { privateKeyPath: context.resolvePath(privateKeyPath) }),
  } as ConnectionOptions;
  try {
    // A pool would check the settings only at the first statement.
    sdk.createConnection(settings);
  } catch (error) {
    const form = "snowflake://user@account/database/schema?privateKeyPath=…";
    const advice = `use ${form}, or ?token=… in place of the key`;
    throw new ConnectMistake(`${(error as Error).message.replace(/\.$/, "")}; ${advice}`);
  }
  const pool = sdk.createPool(settings, { min: 0, max: POOL_SIZE });
  return { database: snowflake(pool), close: () => pool.drain().then(() => pool.clear()) };
};
