import type { Cell, Row, StatementLimits } from "../../server/database.js";
import { TAG } from "../billing.js";
import { toCell } from "../cell.js";
import { EngineError, tooLate } from "../failure.js";
import { untilAborted } from "../waiting.js";
import { failureOf } from "./dialect.js";

interface Statement {
  getColumns(): { getType(): string }[] | undefined;
  cancel(callback: () => void): void;
}

/** The part of a snowflake-sdk connection that is used. */
export interface SnowflakeConnection {
  execute(options: {
    sqlText: string;
    rowMode: "array";
    streamResult: boolean;
    fetchAsString: "Number"[];
    parameters: Record<string, unknown>;
    complete(error: Error | undefined, statement: Statement, rows?: unknown[][]): void;
  }): Statement;
}

/** The driver's error can hold the request, with the session's token, so it goes no further. */
export function withoutSecrets({ code, message }: Error & { code?: unknown }): EngineError {
  const known = typeof code === "string" || typeof code === "number" ? `${code}` : undefined;
  return new EngineError(failureOf(code), message, known);
}

/** The driver builds every `Date` from epoch seconds, as if a value without a zone were in UTC. */
function cellOf(value: unknown, type: string | undefined): Cell {
  // Among numbers as text, that is how the driver writes a null.
  if (value === "NULL" && (type === "fixed" || type === "real")) return null;
  if (!(value instanceof Date)) return toCell(value);
  const instant = value.toISOString();
  if (type === "date") return instant.slice(0, instant.indexOf("T"));
  return type === "timestamp_ntz" ? instant.slice(0, -1) : instant;
}

/** Its parameters last for this statement alone, so the app's session stays as it was. */
export async function execute(
  connection: SnowflakeConnection,
  sqlText: string,
  { timeoutMs, signal }: StatementLimits,
): Promise<Row[]> {
  if (signal.aborted) throw tooLate();
  let statement: Statement | undefined;
  const answer = new Promise<Row[]>((resolve, reject) => {
    statement = connection.execute({
      sqlText,
      rowMode: "array",
      streamResult: false,
      // Epoch nanoseconds do not fit a double.
      fetchAsString: ["Number"],
      parameters: {
        QUERY_TAG: TAG,
        // Zero would mean seven days.
        STATEMENT_TIMEOUT_IN_SECONDS: Math.max(1, Math.floor(timeoutMs / 1000)),
      },
      complete(error, done, rows = []) {
        if (error) return reject(withoutSecrets(error));
        const types = done.getColumns()?.map((column) => column.getType()) ?? [];
        resolve(rows.map((row) => row.map((value, at) => cellOf(value, types[at]))));
      },
    });
  });
  try {
    return await untilAborted(answer, signal);
  } finally {
    if (signal.aborted) statement?.cancel(() => {});
  }
}
