import { castToText, quoteTable, type ColumnInfo } from "../../server/database.js";
import type { InspectedTable } from "./table.js";

const MAX_ROWS = 10_000;

const STATUS = /status|state|result|outcome|conclusion/i;
const SUCCESS = /^(ok|success|successful|succeeded|passed)$/i;
/** A run that failed may be "done" too, unless the same column has a word for failure. */
const ENDED = /^(completed?|done|finished)$/i;
const FAILURE = /^(fail(ed|ure)?|error(ed)?)$/i;

async function valuesOf(table: InspectedTable, column: ColumnInfo): Promise<string[]> {
  const { database, name, runOnCatalog } = table;
  const value = castToText(database, database.quote(column.name));
  const head = `SELECT ${value} AS said FROM ${quoteTable(database, name)} LIMIT ${MAX_ROWS}`;
  const rows = await runOnCatalog(`SELECT DISTINCT said FROM (${head}) AS head`);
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
    const namesFailure = values.some((value) => FAILURE.test(value));
    const good = values.filter((one) => SUCCESS.test(one) || (namesFailure && ENDED.test(one)));
    const list = good.map((value) => database.literal(value)).join(", ");
    if (list) return `${database.quote(column.name)} IN (${list})`;
  }
  return undefined;
}
