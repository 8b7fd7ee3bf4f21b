import type { Row, RunQuery } from "../../server/database.js";
import { createBorrow, shareOfPool, type Lease } from "../pool.js";
import { classify } from "./dialect.js";
import { identify, withLimits, type Driver } from "./driver.js";
import { isVerified } from "./tls.js";

interface RawQuery extends PromiseLike<unknown> {
  cancel(): unknown;
}

/** The part of postgres.js's `sql` that is used. */
export interface PostgresJs {
  readonly options: { max: number; connection?: object };
  unsafe(sql: string, values: never[], options: object): { raw(): RawQuery };
  reserve(): Promise<{ unsafe(sql: string): { raw(): RawQuery }; release(): void }>;
}

type RawResult = (Uint8Array | null)[][] & { columns?: unknown[] | null };
type Send = (text: string) => Promise<Row[]>;

/** The rows of the last query in a `raw` message, which passes by the app's parsers and transforms. */
export function rowsOf(raw: unknown): Row[] {
  const answer = raw as RawResult | RawResult[];
  const results = ("command" in answer ? [answer] : answer) as RawResult[];
  const rows = results.findLast(({ columns }) => columns?.length) ?? [];
  const decoder = new TextDecoder();
  return Array.from(rows, (row) => row.map((cell) => cell && decoder.decode(cell)));
}

/** What postgres.js makes of its options, its URL and the environment. */
interface Address {
  host?: string[];
  port?: number[];
  database?: unknown;
  user?: unknown;
  ssl?: unknown;
  path?: unknown;
  socket?: unknown;
}

/** Undefined unless it means one database and one user everywhere. */
function addressOf({ options }: PostgresJs): unknown[] | undefined {
  const { host, port, database, user, ssl, path, socket } = options as Address;
  const isOnePlace = host?.length === 1 && !path && !socket && isVerified(ssl);
  return isOnePlace && typeof user === "string" ? [host, port, database, user] : undefined;
}

/** With the parameters of each connection, from the options or the URL. Instances differ in their names. */
export async function identifyPool(
  run: RunQuery,
  sql: PostgresJs,
  billed: boolean,
): Promise<string | null> {
  const { connection } = sql.options;
  if (!connection) return null;
  const settings = { ...connection, application_name: undefined };
  const address = billed && addressOf(sql);
  return address ? JSON.stringify([address, settings]) : identify(run, settings);
}

export function postgresJsDriver(sql: PostgresJs): Driver {
  const borrow = createBorrow(() => reserve(sql), classify);
  return {
    concurrency: shareOfPool(sql.options.max),
    query: (text, limits) => borrow(limits, (send) => send(withLimits(text, limits))),
  };
}

/** Reserved, since postgres.js would otherwise line the app's queries up behind a slow probe. */
async function reserve(sql: PostgresJs): Promise<Lease<Send>> {
  const reserved = await sql.reserve();
  let query: RawQuery | undefined;
  const release = () => reserved.release();
  return {
    async connection(text) {
      query = reserved.unsafe(text).raw();
      return rowsOf(await query);
    },
    release,
    // There is no call to close one connection; the driver closes it if a cancel goes unanswered.
    destroy() {
      Promise.resolve(query?.cancel()).catch(() => {});
      Promise.resolve(query).then(release, release);
    },
  };
}
