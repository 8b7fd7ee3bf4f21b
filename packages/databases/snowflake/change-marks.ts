import type { Database, RunQuery, TableName } from "../../server/database.js";
import { dialect, qualified } from "./dialect.js";

const MAX_TABLES_PER_STATEMENT = 100;

/**
 * Each table's last commit, which Snowflake answers from metadata while the warehouse sleeps.
 * One table that it cannot find fails the whole statement, so that is halved until it stands alone.
 */
async function readChangeMarks(
  run: RunQuery,
  tables: readonly TableName[],
): Promise<(string | null)[]> {
  if (tables.length === 0) return [];
  if (tables.length <= MAX_TABLES_PER_STATEMENT) {
    const commits = tables.map(
      // Nanoseconds, which a double would round.
      (table) =>
        `CAST(SYSTEM$LAST_CHANGE_COMMIT_TIME(${dialect.literal(qualified(table))}) AS VARCHAR)`,
    );
    try {
      const [marks = []] = await run(`SELECT ${commits.join(", ")}`);
      return tables.map((_, at) => (marks[at] == null ? null : String(marks[at])));
    } catch (error) {
      if (["unreachable", "timeout"].includes(dialect.classify(error))) throw error;
      if (tables.length === 1) return [null];
    }
  }
  const half = Math.ceil(tables.length / 2);
  const first = await readChangeMarks(run, tables.slice(0, half));
  return [...first, ...(await readChangeMarks(run, tables.slice(half)))];
}

export function changeMarksThrough(query: Database["query"]): NonNullable<Database["changeMarks"]> {
  return (tables, limits) => readChangeMarks((sql) => query(sql, limits), tables);
}
