import { HOUR_MS, MINUTE_MS } from "../../core/shared.js";
import type { Database, Login } from "../database.js";

// Keeps a wrong password from locking the account.

interface Refusals {
  count: number;
  /** The last one, and its time. */
  error: unknown;
  atMs: number;
  holdsUntilMs: number;
  /** When `measure` may next cut a wait short. */
  nextMeasureMs: number;
}

/** After the first and the second refusal. So there are three logins in the first hour. */
const WAITS_MS = [MINUTE_MS, 10 * MINUTE_MS];

const loggedIn = new WeakSet<Database>();
/** Forgotten once a login has worked an hour after the last. */
const refused = new WeakMap<Database, Refusals>();

const longestWaitMs = (login: Login | undefined): number =>
  login?.locksForGood ? Infinity : HOUR_MS;

/** The refusals that hold logins back at this moment. */
function holdOn(database: Database): Refusals | undefined {
  const refusals = refused.get(database);
  return refusals && Date.now() < refusals.holdsUntilMs ? refusals : undefined;
}

function noteRefusal(database: Database, error: unknown): void {
  // Statements that were under way together met one fault, which may be brief.
  if (holdOn(database) && !database.login?.locksForGood) return;
  const { count = 0, nextMeasureMs = 0 } = refused.get(database) ?? {};
  const atMs = Date.now();
  const holdsUntilMs = atMs + (WAITS_MS[count] ?? longestWaitMs(database.login));
  refused.set(database, { count: count + 1, error, atMs, holdsUntilMs, nextMeasureMs });
}

/** A pool's open connections work on after the password has changed, so one success proves little. */
function noteSuccess(database: Database): void {
  loggedIn.add(database);
  if (Date.now() - (refused.get(database)?.atMs ?? 0) > HOUR_MS) refused.delete(database);
}

/** Whether a statement must wait while another is logging in. */
export function logsInAlone(database: Database): boolean {
  const { login } = database;
  return !!login && (login.locksForGood || !loggedIn.has(database) || refused.has(database));
}

/**
 * Runs a statement, which calls `onLoggedIn` once it is. While logins are held back, it rejects with
 * the last refusal, and nothing reaches the server.
 */
export async function withLogin<T>(
  database: Database,
  statement: (onLoggedIn: () => void) => Promise<T>,
): Promise<T> {
  const hold = holdOn(database);
  if (hold) throw hold.error;
  try {
    const result = await statement(() => noteSuccess(database));
    noteSuccess(database);
    return result;
  } catch (error) {
    if (database.login?.isRefused(error)) noteRefusal(database, error);
    throw error;
  }
}

/** Lets the next statement log in, but seldom: `record` and HTTP measure too, and often by a timer. */
export function allowLogin(database: Database): void {
  const hold = holdOn(database);
  if (!hold || Date.now() < hold.nextMeasureMs) return;
  hold.holdsUntilMs = 0;
  hold.nextMeasureMs = Date.now() + longestWaitMs(database.login);
}

/** What to do about an error, where more is known than its reason says. */
export function fixFor(database: Database, error: unknown): string | undefined {
  const { login } = database;
  if (!login?.isRefused(error)) return database.fixFor?.(error);
  const pace = login.locksForGood
    ? "logins stop after the third, and measure gets one more"
    : "logins are now up to an hour apart, and measure gets one more each hour";
  return `The login was refused. Correct the user and its password or key, then restart or call measure. So that the account is not locked, ${pace}.`;
}
