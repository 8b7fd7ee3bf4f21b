import { homedir } from "node:os";
import { resolve } from "node:path";
import { ALIASES, ConnectMistake, ENGINES, type Connection } from "../../databases/shared.js";
import { ConfigError, type OptionPath } from "../../server/config/options.js";
import type { Database } from "../../server/database.js";
import { waitFor } from "../../server/timers.js";
import type { Context } from "../terminal/terminal.js";
import { installCommand, MissingDriver, requireDriver } from "./driver.js";

const FORMS = [
  "sqlite:./app.db, duckdb:./app.duckdb or engine://user:password@host/db, where engine is one of",
  Object.keys(ENGINES).join(", "),
].join(" ");
const CLOSE_WAIT_MS = 1000;

function withHome(path: string): string {
  return path.replace(/^~(?=[\\/])/, homedir);
}

/** The engine and path of a URL that names a file. */
export function parseFileUrl(url: string): { engine: string; path: string } | undefined {
  const [, engine, path] = /^(sqlite|duckdb)3?:(?:\/\/)?(.+)$/i.exec(url.trim()) ?? [];
  if (!engine || !path) return undefined;
  return { engine: engine.toLowerCase(), path: withHome(path) };
}

/** Each as it is meant, and as it is written. */
function secretsIn(url: string): string[] {
  const { password, searchParams } = new URL(url);
  const inOptions = [...searchParams]
    .filter(([name]) => /pass(word)?$|token$/i.test(name))
    .flatMap(([, value]) => [value, encodeURIComponent(value)]);
  return [password, decodeURIComponent(password), ...inOptions].filter(Boolean);
}

/** Opens databases by URL, each once. Nothing reaches a server before the first statement. */
export class Connector {
  readonly #connections = new Map<string, Connection>();

  constructor(
    private readonly context: Context,
    private readonly folder: string,
  ) {}

  /** The store has a connection of its own, so that slow checks never hold up its writes. */
  async connect(url: string, path: OptionPath, isStore = false): Promise<Database> {
    const key = `${isStore} ${url}`;
    try {
      const connection = this.#connections.get(key) ?? (await this.#open(url.trim(), isStore));
      this.#connections.set(key, connection);
      return connection.database;
    } catch (error) {
      if (error instanceof ConnectMistake) throw new ConfigError(path, error.message);
      if (!(error instanceof MissingDriver)) throw error;
      const command = installCommand(error.driver, this.context.host.env.npm_config_user_agent);
      const others = [
        error.driver === "libsql" && "use Node 22.16 or later, which has SQLite built in",
        error.driver === "libsql" && isStore && "set store to a postgres:// URL",
      ];
      const advice = [`run "${command}"`, ...others.filter(Boolean)].join(", or ");
      throw new ConfigError(path, `${error.message}; ${advice}`);
    }
  }

  async close(): Promise<void> {
    const closing = [...this.#connections.values()].map(async (connection) => connection.close());
    await waitFor(Promise.allSettled(closing), CLOSE_WAIT_MS);
  }

  async #open(url: string, isStore: boolean): Promise<Connection> {
    const { folder } = this;
    const file = parseFileUrl(url);
    if (file?.engine === "sqlite") {
      if (file.path === ":memory:") throw new ConnectMistake("would start empty; name a file");
      const { connectSqlite } = await import("./sqlite-file.js");
      return connectSqlite(resolve(folder, file.path), folder, isStore);
    }
    if (file) {
      const { connectDuckdb } = await import("./duckdb-file.js");
      return connectDuckdb(file.path === ":memory:" ? null : resolve(folder, file.path), folder);
    }

    // SQLAlchemy puts its driver's name after the scheme.
    const [, scheme = "", rest] =
      /^(\w+)(?:\+(?:psycopg|pg|asyncpg|pymysql|mysql|redshift|http)\w*)?(:\/\/.*)$/is.exec(url) ??
      [];
    const written = scheme.toLowerCase();
    const engine = Object.hasOwn(ALIASES, written) ? ALIASES[written] : written;
    const load = Object.entries(ENGINES).find(([name]) => name === engine)?.[1];
    if (!load) throw new ConnectMistake(`is not a database URL; use ${FORMS}`);
    this.#concealSecrets(written + rest);
    const { connect } = await load();
    return connect(written + rest, {
      load: (name, env) => requireDriver(name, folder, env),
      resolvePath: (path) => resolve(folder, withHome(path)),
    });
  }

  #concealSecrets(url: string): void {
    // libpq allows a user with no host, for sockets; the URL standard does not.
    const standard = url.replace(/^(\w+:\/\/[^/]*@)\//, "$1localhost/");
    try {
      // A raw # or / ends the host early, and part of the password would pass for something else.
      const { hash, pathname, username } = new URL(standard);
      // It throws on a raw %.
      decodeURIComponent(username + pathname);
      if (hash || pathname.includes("@")) throw new URIError();
      for (const secret of secretsIn(standard)) this.context.terminal.conceal(secret);
    } catch {
      throw new ConnectMistake(
        "is not a valid URL; check its port, and percent-encode any #, /, ? or % in the password",
      );
    }
  }
}
