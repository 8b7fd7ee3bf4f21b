import type { Failure, Login } from "../server/database.js";

/** A failure that an engine found by itself, so its meaning is already known. */
export class EngineError extends Error {
  override name = "EngineError";

  constructor(
    readonly failure: Failure,
    message: string,
    readonly code?: string,
    /** Where the usual fix of the failure would mislead. */
    readonly fix?: string,
  ) {
    super(message);
  }
}

export interface DriverError {
  code?: unknown;
  errno?: unknown;
  errcode?: unknown;
  errorName?: unknown;
  message?: unknown;
}

/** Builds `Database.classify` from what an engine knows of its driver's errors. */
export function classifyWith(read: (error: DriverError) => Failure): (error: unknown) => Failure {
  return (error) => (error instanceof EngineError ? error.failure : read(Object(error)));
}

/** Builds `Database.login` from what an engine knows of its driver's errors. */
export function loginRefusedWith(isRefused: (error: DriverError) => boolean): Login {
  return { isRefused: (error) => isRefused(Object(error)) };
}

/** `Database.fixFor`, for an engine whose own errors know their fix. */
export function fixFor(error: unknown): string | undefined {
  return error instanceof EngineError ? error.fix : undefined;
}

export function tooLate(): EngineError {
  return new EngineError("timeout", "the database did not answer in time");
}

/** Statements inside the app's transaction could break it, or read rows that it later rolls back. */
export function inAppTransaction(): EngineError {
  return new EngineError(
    "locked",
    "the connection is inside a transaction; commit first, or give freshness-kit its own connection",
  );
}
