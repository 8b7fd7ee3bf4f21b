import { DuckDBInstance } from "@duckdb/node-api";

/** As a pipeline would: opens the file, writes and closes it. */
export async function runOnDuckdb(path: string, sql: string) {
  const instance = await DuckDBInstance.create(path);
  const connection = await instance.connect();
  try {
    await connection.run(sql);
  } finally {
    connection.closeSync();
    instance.closeSync();
  }
}
