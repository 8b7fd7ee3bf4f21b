import { BlockList, isIP } from "node:net";
import * as v from "valibot";
import {
  ConfigError,
  fix,
  listOf,
  parseOptions,
  show,
  strictOptions,
  text,
} from "../../server/config/options.js";
import { timerOption } from "../../server/values.js";
import { UsageError } from "../host.js";
import type { Context } from "../terminal/terminal.js";

export interface ServeFlags {
  config?: string;
  host?: string;
  port?: string;
}

export interface ServeSettings {
  host: string;
  port: number;
  /** Where readers reach this server, with a slash at its end. */
  url?: string | undefined;
  readToken?: string | undefined;
  writeToken?: string | undefined;
  allowedOrigins: string[];
  allowedHosts: string[];
  /** In milliseconds. */
  reloadEvery: number;
}

const DEFAULT_PORT = "4646";
const PORT_ADVICE = "give a number up to 65535";
const TOKEN_ADVICE = 'make one with "openssl rand -hex 24"';

const isPort = (value: unknown): boolean =>
  /^\d{1,5}$/.test(String(value)) && Number(value) < 65536;

/** Its message never quotes the value. */
const token = v.custom<string>(
  (value) => typeof value === "string" && /^[!-~]{16,512}$/.test(value),
  `needs 16 to 512 characters, in ASCII and without spaces; ${TOKEN_ADVICE}`,
);

const origin = v.pipe(
  v.custom<string>(
    (value) => /^https?:\/\/[^/*@?#]+\/?$/i.test(String(value)) && URL.canParse(String(value)),
    fix('name each site by its origin, such as "https://bi.example.com"'),
  ),
  v.transform((value) => new URL(value).origin),
);

const hostName = v.pipe(
  v.custom<string>(
    (value) => /^[\w.-]+(:\d+)?$/.test(String(value)),
    fix('give a host name, such as "freshness.example.com"'),
  ),
  v.transform((value) => value.replace(/:\d+$/, "").toLowerCase()),
);

/** Its message never quotes the value, which may hold a token. */
const publicUrl = v.pipe(
  v.custom<string>(
    (value) => /^https?:\/\/[^@?#\s]+$/i.test(String(value)) && URL.canParse(String(value)),
    'needs the address of the status page, with no password or query, such as "https://freshness.example.com"',
  ),
  v.transform((value) => new URL(value).href.replace(/\/?$/, "/")),
);

const schema = strictOptions({
  host: v.optional(text('give an address, such as "0.0.0.0"'), "127.0.0.1"),
  port: v.optional(v.pipe(v.custom(isPort, fix(PORT_ADVICE)), v.transform(String))),
  url: v.optional(publicUrl),
  readToken: v.optional(token),
  writeToken: v.optional(token),
  allowedOrigins: v.optional(listOf(origin), []),
  allowedHosts: v.optional(listOf(hostName), []),
  reloadEvery: v.optional(timerOption(), "1m"),
});

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

export function isLoopback(host: string): boolean {
  const address = host.replace(/^\[(.*)\]$/, "$1");
  const family = isIP(address);
  return family ? LOOPBACK.check(address, family === 4 ? "ipv4" : "ipv6") : host === "localhost";
}

/** A flag wins over the file, and the file over `PORT`. */
export function parseSettings(option: unknown, flags: ServeFlags, context: Context): ServeSettings {
  const settings = parseOptions(schema, option ?? {}, ["serve"]);
  const { readToken, writeToken } = settings;
  for (const secret of [readToken, writeToken]) if (secret) context.terminal.conceal(secret);

  const host = flags.host ?? settings.host;
  const port = flags.port ?? settings.port ?? (context.host.env.PORT || DEFAULT_PORT);
  if (!isPort(port)) throw new UsageError(`${show(port)} is not a port; ${PORT_ADVICE}`);
  if (readToken && readToken === writeToken) {
    const advice = `is the same as readToken, which links carry; ${TOKEN_ADVICE}`;
    throw new ConfigError(["serve", "writeToken"], advice);
  }
  if (!readToken && !isLoopback(host)) {
    const advice = `is needed to listen on ${show(host)}; add readToken: \${FRESHNESS_READ_TOKEN} under serve, and ${TOKEN_ADVICE}`;
    throw new ConfigError(["serve", "readToken"], advice);
  }
  return { ...settings, host, port: Number(port) };
}
