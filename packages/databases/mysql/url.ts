import { ConnectMistake, POOL_SIZE, type Connect } from "../url.js";
import { mysql } from "./index.js";

export const connect: Connect = (url, context) => {
  const { createPool } = context.load<typeof import("mysql2")>("mysql2");
  // mysql2 ignores the spellings of other clients, and would connect in the clear.
  const { searchParams } = new URL(url);
  const foreign = [...searchParams.keys()].find((key) => /^(ssl.|usessl|tls)/i.test(key));
  if (foreign) {
    throw new ConnectMistake(`mysql2 does not know ${foreign}; for TLS, end the URL in ?ssl={}`);
  }
  const pool = createPool({ uri: url, connectionLimit: POOL_SIZE });
  return { database: mysql(pool), close: () => pool.promise().end() };
};
