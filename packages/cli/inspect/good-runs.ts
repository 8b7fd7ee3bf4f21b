import { castToText, quoteTable, type ColumnInfo } from "../../server/database.js";
import type { InspectedTable } from "./table.js";

const MAX_ROWS = 10_000;

const STATUS = /status|state|result|outcome|conclusion/i;
const SUCCESS = ["ok", "success", "successful", "succeeded", "passed"];
/** A run that failed may be "done" too, unless the same column has a word for failure. */
const ENDED = ["complete", "completed", "done", "finished"];
const FAILURE = ["fail", "failed", "failure", "error", "errored"];

const isAmong = (words: string[], value: string): boolean => words.includes(value.toLowerCase());

/** The known words in a column, as they are written. Its other values may be long, and are not read. */
async function valuesOf(table: InspectedTable, column: ColumnInfo): Promise<string[]> {
  const { database, name, runOnCatalog } = table;
  const value = castToText(database, database.quote(column.name));
  const head = `SELECT ${value} AS said FROM ${quoteTable(database, name)} LIMIT ${MAX_ROWS}`;
  const known = [...SUCCESS, ...ENDED, ...FAILURE].map((word) => database.literal(word));
  const rows = await runOnCatalog(
    `SELECT DISTINCT said FROM (${head}) AS head WHERE lower(said) IN (${known.join(", ")})`,
  );
  return rows.map(([said]) => String(said));
}

/** A filter for the runs that succeeded, where one of the columns says that in plain words. */
export async function findGoodRuns(
  table: InspectedTable,
  outcomes: readonly ColumnInfo[],
): Promise<string | undefined> {
  const { database } = table;
  for (const column of outcomes.filter(({ name }) => STATUS.test(name))) {
    const values = await valuesOf(table, column);
    const namesFailure = values.some((value) => isAmong(FAILURE, value));
    const words = namesFailure ? [...SUCCESS, ...ENDED] : SUCCESS;
    const good = values.filter((value) => isAmong(words, value));
    const list = good.map((value) => database.literal(value)).join(", ");
    if (list) return `${database.quote(column.name)} IN (${list})`;
  }
  return undefined;
}
