import { createPool } from "../postgres/url.js";
import { parseFlag, type Connect } from "../url.js";
import { redshift } from "./index.js";

/** `redshift://user:password@host:5439/database`, with `billed` and the options of a Postgres URL. */
export const connect: Connect = (url, context) => {
  const parsed = new URL(url.replace(/^\w+/, "postgres"));
  const { searchParams } = parsed;
  const billed = parseFlag("billed", searchParams.get("billed"));
  searchParams.delete("billed");
  parsed.port ||= "5439";
  if (!searchParams.has("sslmode") && !searchParams.has("ssl")) {
    searchParams.set("sslmode", "verify-full");
  }
  const pool = createPool(parsed.href, context);
  return { database: redshift(pool, { billed }), close: () => pool.end() };
};
