import type { Row, StatementLimits } from "../../server/database.js";
import { wholeMs } from "../waiting.js";

/** What differs between drivers: how one message is sent, and how many may be under way. */
export interface Driver {
  concurrency: number;
  /** Statements in one message are one transaction. Gives the rows of its last query, as text. */
  send(sql: string, limits: StatementLimits): Promise<readonly Row[]>;
  /** The settings that every connection is given, or null where those are not known. */
  settings?: () => object | null;
}

/** Makes a time's text ISO, with an offset only where its type has one. Cheaper than `to_json`. */
export const ISO_DATES = "SET LOCAL DateStyle=ISO;";

/**
 * A limit that is reached as a statement ends stays pending, and would cancel the app's next query.
 * The first of these takes that cancel instead; the second, which has no limit, takes the first's.
 */
const LIFT_LIMITS = "SET LOCAL statement_timeout=0;SET LOCAL lock_timeout=0";

/** `SET LOCAL` ends with the message, so nothing is left on a connection or behind a pooler. */
export function withLimits(sql: string, { timeoutMs, lockWaitMs }: StatementLimits): string {
  const limits = `SET LOCAL statement_timeout=${wholeMs(timeoutMs)};SET LOCAL lock_timeout=${wholeMs(lockWaitMs)}`;
  return `${limits};${ISO_DATES}${sql}\n;${LIFT_LIMITS}`;
}
