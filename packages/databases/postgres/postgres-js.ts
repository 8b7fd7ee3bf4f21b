import type { Row, RunQuery } from "../../server/database.js";
import { createBorrow, shareOfPool, type Lease } from "../pool.js";
import { classify } from "./dialect.js";
import { identify, withLimits, type Driver } from "./driver.js";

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

/** With the parameters of each connection, from the options or the URL. Instances differ in their names. */
export async function identifyPool(run: RunQuery, { options }: PostgresJs): Promise<string | null> {
  const { connection } = options;
  return connection ? identify(run, { ...connection, application_name: undefined }) : null;
}

export function postgresJsDriver(sql: PostgresJs): Driver {
  const borrow = createBorrow(() => reserve(sql), classify);
  return {
    concurrency: shareOfPool(sql.options.max),
    identify: (run) => identifyPool(run, sql),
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
