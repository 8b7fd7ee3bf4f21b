import { HOUR_MS, MINUTE_MS } from "../../core/shared.js";
import type { Database } from "../database.js";
import { join, waitFor, type Deadline } from "../timers.js";

// Keeps a wrong password from locking the account.

interface Logins {
  hasWorked: boolean;
  /** The statement that is logging in, while only one may. */
  current?: { done: Promise<void>; deadline: Deadline } | undefined;
  /** Forgotten once a login has worked an hour after the last. */
  refusals?: { count: number; error: unknown; atMs: number; holdsUntilMs: number } | undefined;
}

/** After the first and the second refusal. So there are three logins in the first hour. */
const WAITS_MS = [MINUTE_MS, 10 * MINUTE_MS];

const loginsByDatabase = new WeakMap<Database, Logins>();

function noteRefusal({ login }: Database, logins: Logins, error: unknown): void {
  const earlier = logins.refusals?.count ?? 0;
  const waitMs = WAITS_MS[earlier] ?? (login?.locksForGood ? Infinity : HOUR_MS);
  const atMs = Date.now();
  logins.refusals = { count: earlier + 1, error, atMs, holdsUntilMs: atMs + waitMs };
}

/** A pool's open connections work on after the password has changed, so one success proves little. */
function noteSuccess(logins: Logins): void {
  logins.hasWorked = true;
  if (logins.refusals && Date.now() - logins.refusals.atMs > HOUR_MS) logins.refusals = undefined;
}

/**
 * Runs a statement, which calls `onConnected` once it is logged in. While logins are held back, it
 * rejects with the last refusal, and nothing reaches the server.
 */
export async function withLogin<T>(
  database: Database,
  deadline: Deadline,
  statement: (onConnected: () => void) => Promise<T>,
): Promise<T> {
  const { login } = database;
  if (!login) return statement(() => {});
  const logins = loginsByDatabase.get(database) ?? { hasWorked: false };
  loginsByDatabase.set(database, logins);

  while (logins.current) {
    const other = logins.current;
    const waitMs = Math.min(deadline.remainingMs(), other.deadline.remainingMs());
    await waitFor(join(other.done), Math.max(0, waitMs));
    if (deadline.remainingMs() < 1) throw new DOMException("no login in time", "TimeoutError");
    // Its request ended before it could give way.
    if (logins.current === other) logins.current = undefined;
  }
  if (logins.refusals && Date.now() < logins.refusals.holdsUntilMs) throw logins.refusals.error;

  let finish = (): void => {};
  const own = { done: new Promise<void>((resolve) => (finish = resolve)), deadline };
  if (!logins.hasWorked || logins.refusals || login.locksForGood) logins.current = own;
  function giveWay(): void {
    if (logins.current === own) logins.current = undefined;
    finish();
  }
  try {
    const result = await statement(() => {
      noteSuccess(logins);
      giveWay();
    });
    noteSuccess(logins);
    return result;
  } catch (error) {
    if (login.isRefused(error)) noteRefusal(database, logins, error);
    throw error;
  } finally {
    giveWay();
  }
}

/** Lets the next statement log in, whatever was refused before. */
export function allowLogin(database: Database): void {
  const refusals = loginsByDatabase.get(database)?.refusals;
  if (refusals) refusals.holdsUntilMs = 0;
}

/** What to do about an error, where more is known than its reason says. */
export function fixFor(database: Database, error: unknown): string | undefined {
  const { login } = database;
  if (!login?.isRefused(error)) return database.fixFor?.(error);
  const pace = login.locksForGood
    ? "only three logins are tried"
    : "logins are now up to an hour apart";
  return `The login was refused. Correct the user and its password or key, then restart or call measure: ${pace}, so that the account is not locked.`;
}
